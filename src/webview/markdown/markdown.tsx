import DOMPurify from "dompurify";
import { useLayoutEffect, useRef } from "preact/hooks";
import { send } from "../connection";
import { markdownBlocks } from "./blocks";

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

/** Replaces only the blocks that changed, so that text can be selected while more of it streams in. */
export function Markdown({ text }: { text: string }) {
  const container = useRef<HTMLDivElement>(null);
  const shownSources = useRef<string[]>([]);

  useLayoutEffect(() => container.current?.addEventListener("click", openClickedFile), []);
  useLayoutEffect(() => {
    const element = container.current;
    if (!element) return;
    const blocks = markdownBlocks(text);
    const firstChanged = blocks.findIndex((block, index) => block.source !== shownSources.current[index]);
    const kept = firstChanged === -1 ? blocks.length : firstChanged;
    while (element.children.length > kept) element.lastElementChild?.remove();
    for (const block of blocks.slice(kept)) {
      const wrapper = document.createElement("div");
      wrapper.append(DOMPurify.sanitize(block.toHtml(), { ...ALLOWED, RETURN_DOM_FRAGMENT: true }) ?? "");
      element.append(wrapper);
    }
    shownSources.current = blocks.map((block) => block.source);
  }, [text]);

  return <div class="markdown" ref={container} />;
}
