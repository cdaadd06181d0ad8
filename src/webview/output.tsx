import { useLayoutEffect, useRef } from "preact/hooks";
import { runCommand, store, useTopic } from "./connection";
import { Button, Icon } from "./controls";
import { followEnd } from "./follow-end";
import { TOP } from "./outline";
import { PartList } from "./parts/part-list";

function RunStatus({ resumable }: { resumable: boolean }) {
  const { status, statusDetail } = store.state;
  const waits = store.questionId !== undefined;
  return (
    <div class={`run-status ${status}`} role="status">
      {status !== "idle" && <Icon name={waits ? "debug-pause" : status === "retry" ? "sync" : "loading"} />}
      {status !== "idle" && <span>{waits ? "Waiting for your answer" : (statusDetail ?? "Working…")}</span>}
      {status === "idle" && resumable && <Button label="Resume" onClick={() => runCommand("resume")} />}
    </div>
  );
}

export function Output({ resumable }: { resumable: boolean }) {
  useTopic("page");
  const viewport = useRef<HTMLElement>(null);
  useLayoutEffect(() => (viewport.current ? followEnd(viewport.current) : undefined), []);
  return (
    <main class="output" ref={viewport}>
      {/* While it is busy, a screen reader waits instead of reading out each token. */}
      <div role="log" aria-label="Conversation" aria-busy={store.state.status !== "idle"}>
        <PartList parentId={TOP} />
      </div>
      <RunStatus resumable={resumable} />
    </main>
  );
}
