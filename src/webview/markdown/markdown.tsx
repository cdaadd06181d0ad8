import DOMPurify from "dompurify";
import { render } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { send } from "../connection";
import { CopyButton, SCROLLS } from "../controls";
import { type MarkdownBlock, markdownBlocks } from "./blocks";

/** One long block, such as a whole file of code, is drawn less often as it grows, which leaves time for the keyboard. */
const REST_PER_WORK = 8;
const LONGEST_REST_MS = 300;
/** Blocks stand in groups, so that the browser can pass over those of a long reply that are out of sight. */
const GROUP_LENGTH = 32;

/** A second lock behind the renderer, which already escapes tags: only what Markdown itself makes gets through. */
const ALLOWED = {
  ALLOWED_TAGS:
    "a blockquote br code em h1 h2 h3 h4 h5 h6 hr li ol p pre s span strong table tbody td th thead tr ul".split(" "),
  ALLOWED_ATTR: ["class", "href", "start", "title", "data-path", "data-line"],
  ALLOW_DATA_ATTR: false,
  ADD_URI_SAFE_ATTR: ["start", "data-path", "data-line"],
  ALLOWED_URI_REGEXP: /^(https?:\/\/|#$)/i,
};

function openClickedFile(event: MouseEvent): void {
  const link = event.target instanceof Element ? event.target.closest("a") : null;
  const { path, line } = link?.dataset ?? {};
  if (path === undefined) return;
  event.preventDefault();
  // VS Code's own handler would take the link's `#` as a call to scroll to the top.
  event.stopPropagation();
  send({ type: "open", path, line: Number(line) });
}

function addControls(wrapper: HTMLElement): void {
  for (const wide of wrapper.querySelectorAll("pre, table")) Object.assign(wide, SCROLLS);
  for (const code of wrapper.querySelectorAll("pre")) {
    const frame = Object.assign(document.createElement("div"), { className: "has-actions" });
    const actions = Object.assign(document.createElement("div"), { className: "actions" });
    render(<CopyButton label="Copy the code" text={code.textContent.replace(/\n$/, "")} />, actions);
    code.replaceWith(frame);
    frame.append(code, actions);
  }
}

function appendBlock(element: HTMLElement, wrapper: HTMLElement): void {
  const last = element.lastElementChild;
  const group =
    last && last.childElementCount < GROUP_LENGTH ? last : element.appendChild(document.createElement("div"));
  group.append(wrapper);
}

function removeLastBlock({ lastElementChild: group }: HTMLElement): void {
  group?.lastElementChild?.remove();
  if (group?.childElementCount === 0) group.remove();
}

interface Shown {
  text: string;
  blocks: Pick<MarkdownBlock, "source" | "offset">[];
}

/** Parses only the end of a text that has grown, and replaces only the blocks that changed. */
function update(element: HTMLElement, shown: Shown, text: string): void {
  // More text can join the last block to the one before it, as the second item of a list does.
  const settled = text.startsWith(shown.text) ? Math.max(0, shown.blocks.length - 2) : 0;
  const from = settled > 0 ? (shown.blocks[settled]?.offset ?? 0) : 0;
  const blocks = markdownBlocks(text.slice(from));
  const changed = blocks.findIndex(({ source }, index) => source !== shown.blocks[settled + index]?.source);
  const kept = changed === -1 ? blocks.length : changed;
  for (let count = shown.blocks.length; count > settled + kept; count--) removeLastBlock(element);
  for (const block of blocks.slice(kept)) {
    const wrapper = document.createElement("div");
    wrapper.append(DOMPurify.sanitize(block.toHtml(), { ...ALLOWED, RETURN_DOM_FRAGMENT: true }) ?? "");
    addControls(wrapper);
    appendBlock(element, wrapper);
  }
  shown.text = text;
  shown.blocks.length = settled;
  for (const { source, offset } of blocks) shown.blocks.push({ source, offset: from + offset });
}

/** Markdown that may still be streaming in. What is finished stays untouched, so that it can be selected meanwhile. */
export function Markdown({ text }: { text: string }) {
  const container = useRef<HTMLDivElement>(null);
  const shown = useRef<Shown>({ text: "", blocks: [] });
  const restUntil = useRef(0);

  useLayoutEffect(() => container.current?.addEventListener("click", openClickedFile), []);
  useLayoutEffect(() => {
    const draw = () => {
      const started = performance.now();
      if (container.current) update(container.current, shown.current, text);
      restUntil.current = performance.now() + Math.min(LONGEST_REST_MS, (performance.now() - started) * REST_PER_WORK);
    };
    const wait = restUntil.current - performance.now();
    if (wait <= 0) return draw();
    const timer = setTimeout(draw, wait);
    return () => clearTimeout(timer);
  }, [text]);

  return <div class="markdown" ref={container} />;
}
