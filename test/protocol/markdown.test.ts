import fc from "fast-check";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { codeBlock, escapeMarkdown, inlineCode } from "../../src/protocol/markdown";

const markdown = new MarkdownIt({ html: true });
const hostile = fc
  .array(
    fc.constantFrom("`", "```", "*", "_", "[x](y)", "<b>", "&amp;", "\\", "#", "- ", "1. ", "|", "~~", "!", "a", " "),
    { minLength: 1 },
  )
  .map((pieces) => pieces.join("").trim())
  .filter(Boolean);
const inlineOf = (source: string) => markdown.parse(source, {}).map((token) => token.children ?? token.type);

test("escaped text renders as itself", () => {
  fc.assert(
    fc.property(hostile, (text) => {
      expect(inlineOf(escapeMarkdown(text))).toMatchObject([
        "paragraph_open",
        [{ type: "text", content: text }],
        "paragraph_close",
      ]);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("content cannot close its code span or block", () => {
  fc.assert(
    fc.property(hostile, (text) => {
      expect(inlineOf(inlineCode(text))[1]).toMatchObject([{ type: "code_inline", content: text }]);
      expect(markdown.parse(codeBlock(text), {})).toMatchObject([{ type: "fence", content: `${text}\n` }]);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("identifiers stay readable", () => {
  expect(escapeMarkdown("heap-buffer-overflow in md_is_container_mark")).toBe(
    "heap-buffer-overflow in md_is_container_mark",
  );
});
