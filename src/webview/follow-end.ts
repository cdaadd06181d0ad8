import { store } from "./connection";

/** How near to the end, in pixels, still counts as reading the end. */
const END_ZONE = 24;

/** The first finding of a run whose outcome is the last thing on the page. */
function findingOfEndedRun(viewport: HTMLElement): Element | undefined {
  const marks = [...viewport.querySelectorAll(".user-text, .finding, .outcome")];
  if (!marks.at(-1)?.matches(".outcome")) return undefined;
  const ofLastRun = marks.slice(marks.findLastIndex((mark) => mark.matches(".user-text")) + 1);
  return ofLastRun.find((mark) => mark.matches(".finding"));
}

/** Keeps the end in sight as the content grows, until the user scrolls up or opens something. */
export function followEnd(viewport: HTMLElement): () => void {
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
  let shownFinding: Element | undefined;
  const observer = new ResizeObserver(() => {
    // Whoever starts a run wants to see it.
    if (store.state.running && store.state.running !== run) following = true;
    run = store.state.running;
    if (!following && !atEnd()) return;
    viewport.scrollTop = viewport.scrollHeight;

    // A long summary must not push what it is about out of sight.
    const finding = run ? undefined : findingOfEndedRun(viewport);
    if (!finding || finding === shownFinding) return;
    shownFinding = finding;
    finding.scrollIntoView({ block: "nearest" });
    following = atEnd();
  });
  for (const element of [viewport, ...viewport.children]) observer.observe(element);
  return () => observer.disconnect();
}
