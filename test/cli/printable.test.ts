import { expect, test } from "vitest";
import { plainText } from "../../src/cli/printable";
import { escapeMarkdown, inlineCode } from "../../src/protocol/markdown";

test("a terminal gets text and code as they were written, without the markup around them", () => {
  const text = "char **argv[0] <b> \\n `";
  expect(plainText(`**Found** ${escapeMarkdown(text)} in ${inlineCode("**p\\_")}`)).toBe(`Found ${text} in \`**p\\_\``);
});
