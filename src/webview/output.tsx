import { useLayoutEffect, useRef } from "preact/hooks";
import { runCommand, store, useTopic } from "./connection";
import { Icon } from "./controls";
import { PartList } from "./parts/part-list";
import { TOP } from "./store";

/** How near to the end, in pixels, still counts as reading the end. */
const END_ZONE = 24;

/** Keeps the end in sight as the content grows, until the user scrolls up or opens something. */
function followEnd(viewport: HTMLElement): () => void {
  let following = true;
  let lastTop = 0;
  const atEnd = () => viewport.scrollHeight - viewport.scrollTop - viewport.clientHeight < END_ZONE;
  viewport.addEventListener("scroll", () => {
    if (atEnd()) following = true;
    else if (viewport.scrollTop < lastTop) following = false;
    lastTop = viewport.scrollTop;
  });
  viewport.addEventListener("click", ({ target }) => {
    if (target instanceof Element && target.closest(".fold")) following = false;
  });

  let run = store.state.running;
  const observer = new ResizeObserver(() => {
    // Whoever starts a run wants to see it.
    if (store.state.running && store.state.running !== run) following = true;
    run = store.state.running;
    if (following || atEnd()) viewport.scrollTop = viewport.scrollHeight;
  });
  for (const element of [viewport, ...viewport.children]) observer.observe(element);
  return () => observer.disconnect();
}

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
