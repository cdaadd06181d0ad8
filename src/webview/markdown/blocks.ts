import MarkdownIt, { type Token } from "markdown-it";
import { type FileReference, isFilePath, referenceInLink, splitAtReferences } from "./file-references";
import { highlight } from "./highlight";

/** One top-level block of a Markdown text: a paragraph, a list, a table, a code block. */
export interface MarkdownBlock {
  /** Unchanged while the block is unchanged, so that a growing text renders only its last block again. */
  source: string;
  /** Where in the text it begins. */
  offset: number;
  toHtml(): string;
}

const WEB_LINK = /^https?:\/\//i;

// With `html` off, tags in the text are escaped. Images would be fetched, so they stay plain links.
const markdown = new MarkdownIt({ html: false, linkify: true, highlight }).disable("image");
const { escapeHtml } = markdown.utils;

// Without this, `setup.py` and `main.rs` become links to Paraguay and Serbia.
markdown.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
markdown.validateLink = (target) => WEB_LINK.test(target) || linkedFile(target) !== undefined;

markdown.renderer.rules.text = textWithReferences;
markdown.renderer.rules.code_inline = (tokens, index) => `<code>${textWithReferences(tokens, index)}</code>`;
markdown.renderer.rules.link_open = (tokens, index) => {
  const target = String(tokens[index]?.attrGet("href") ?? "");
  const file = linkedFile(target);
  return file ? fileAnchor(file) : `<a href="${escapeHtml(target)}" title="${escapeHtml(target)}">`;
};

/** Splits Markdown into blocks. Their HTML links only to web pages and to files, and loads nothing. */
export function markdownBlocks(text: string): MarkdownBlock[] {
  const lineStarts = [0, ...[...text.matchAll(/\r\n?|\n/g)].map((end) => end.index + end[0].length)];
  const blocks: MarkdownBlock[] = [];
  let open: Token[] = [];
  for (const token of markdown.parse(text, {})) {
    open.push(token);
    if (token.level > 0 || token.nesting === 1) continue;
    const tokens = open;
    const [offset = 0, end] = (tokens[0]?.map ?? []).map((line) => lineStarts[line]);
    blocks.push({
      source: text.slice(offset, end).trimEnd(),
      offset,
      toHtml: () => markdown.renderer.render(tokens, markdown.options, {}),
    });
    open = [];
  }
  return blocks;
}

function linkedFile(target: string): FileReference | undefined {
  return referenceInLink(markdown.utils.lib.mdurl.decode(target, ""));
}

function fileAnchor({ path, line }: FileReference): string {
  return `<a href="#" data-path="${escapeHtml(path)}" data-line="${line}">`;
}

function textWithReferences(tokens: Token[], index: number): string {
  const content = tokens[index]?.content ?? "";
  // A link cannot contain a link.
  const lastLinkEdge = tokens.slice(0, index).findLast((token) => token.type.startsWith("link_"));
  if (lastLinkEdge?.type === "link_open") return escapeHtml(content);
  const wholeFile = tokens[index]?.type === "code_inline" && isFilePath(content);
  const pieces = wholeFile ? [{ text: content, reference: { path: content, line: 1 } }] : splitAtReferences(content);
  return pieces
    .map(({ text, reference }) => (reference ? `${fileAnchor(reference)}${escapeHtml(text)}</a>` : escapeHtml(text)))
    .join("");
}
