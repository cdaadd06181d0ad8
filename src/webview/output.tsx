import { useLayoutEffect, useRef } from "preact/hooks";
import { runCommand, store, useTopic } from "./connection";
import { Icon } from "./controls";
import { followEnd } from "./follow-end";
import { PartList } from "./parts/part-list";
import { TOP } from "./store";

function RunStatus({ resumable }: { resumable: boolean }) {
  const { status, statusDetail } = store.state;
  return (
    <div class={`run-status ${status}`} role="status">
      {status !== "idle" && <Icon name={status === "retry" ? "sync" : "loading"} />}
      {status !== "idle" && <span>{statusDetail ?? "Working…"}</span>}
      {status === "idle" && resumable && (
        <button type="button" class="button" onClick={() => runCommand("resume")}>
          Resume
        </button>
      )}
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
