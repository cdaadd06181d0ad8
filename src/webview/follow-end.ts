import { store } from "./connection";

/** How near to the end, in pixels, still counts as reading the end. */
const END_ZONE = 24;
const OUTCOME_MARGIN = 8;

/** The outcome of a run that is the last thing on the page. */
function lastOutcome(viewport: HTMLElement): Element | undefined {
  const marks = viewport.querySelectorAll(".user-text, .outcome, .reply, .verdict, .error");
  const last = [...marks].findLast((mark) => !mark.closest(".step-log"));
  return last?.matches(".outcome") ? last : undefined;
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
    if (target instanceof Element && target.closest(".fold, .earlier, .exhibit")) store.following = false;
  });

  let shownOutcome: Element | undefined;
  const observer = new ResizeObserver(() => {
    if (!store.following && !atEnd()) return;
    viewport.scrollTop = viewport.scrollHeight;
    // Folding old Parts moves the end up, which must not pass for the user scrolling.
    lastTop = viewport.scrollTop;

    // A finished run is read from its outcome down.
    const outcome = store.state.running ? undefined : lastOutcome(viewport);
    if (!outcome || outcome === shownOutcome) return;
    shownOutcome = outcome;
    viewport.scrollTop += outcome.getBoundingClientRect().top - viewport.getBoundingClientRect().top - OUTCOME_MARGIN;
    store.following = atEnd();
  });
  for (const element of [viewport, ...viewport.children]) observer.observe(element);
  return () => observer.disconnect();
}
