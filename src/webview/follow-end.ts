import { store } from "./connection";

/** How near to the end, in pixels, still counts as reading the end. */
const END_ZONE = 24;

/** The first finding of a run whose outcome is the last thing on the page. */
function findingOfEndedRun(viewport: HTMLElement): Element | undefined {
  const marks = [...viewport.querySelectorAll(".user-text, .finding, .outcome, .reply, .verdict")];
  if (!marks.at(-1)?.matches(".outcome")) return undefined;
  const ofLastRun = marks.slice(marks.findLastIndex((mark) => mark.matches(".user-text")) + 1);
  return ofLastRun.find((mark) => mark.matches(".finding"));
}

/** Keeps the end in sight as the content grows, until the user scrolls up or opens something. */
export function followEnd(viewport: HTMLElement): () => void {
  store.following = true;
  let lastTop = 0;
  const atEnd = () => viewport.scrollHeight - viewport.scrollTop - viewport.clientHeight < END_ZONE;
  viewport.addEventListener("scroll", () => {
    if (atEnd()) store.following = true;
    else if (viewport.scrollTop < lastTop) store.following = false;
    lastTop = viewport.scrollTop;
  });
  viewport.addEventListener("click", ({ target }) => {
    if (target instanceof Element && target.closest(".fold, .earlier")) store.following = false;
  });

  let shownFinding: Element | undefined;
  const observer = new ResizeObserver(() => {
    if (!store.following && !atEnd()) return;
    viewport.scrollTop = viewport.scrollHeight;
    // Folding old Parts moves the end up, which must not pass for the user scrolling.
    lastTop = viewport.scrollTop;

    // A long summary must not push what it is about out of sight.
    const finding = store.state.running ? undefined : findingOfEndedRun(viewport);
    if (!finding || finding === shownFinding) return;
    shownFinding = finding;
    finding.scrollIntoView({ block: "nearest" });
    store.following = atEnd();
  });
  for (const element of [viewport, ...viewport.children]) observer.observe(element);
  return () => observer.disconnect();
}
