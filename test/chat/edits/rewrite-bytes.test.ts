import fc from "fast-check";
import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { replaceText } from "../../../src/chat/edits/replace-text";
import { rewriteBytes } from "../../../src/chat/edits/rewrite-bytes";
import { decodeText } from "../../../src/workspace/text";

const apply = (bytes: Buffer, oldText: string, newText: string) =>
  rewriteBytes(bytes, replaceText(decodeText(bytes) ?? "", [{ oldText, newText }]));
const bytesOf = (text: string) => Buffer.from(text, "latin1");

test.each([
  ["CRLF", "a\r\nb\r\nc\r\n", "b\n", "b\nnew\n", "a\r\nb\r\nnew\r\nc\r\n"],
  ["mixed line ends", "a\r\nb\nc\rd\r\n", "a\nb\nc\nd", "A\nb\nC\nd", "A\r\nb\nC\rd\r\n"],
  ["CRLF from the model", "a\nb\n", "a\r\nb", "a\r\nx\r\nb", "a\nx\nb\n"],
  ["no last line end", "a\r\nb", "b", "b\nc", "a\r\nb\r\nc"],
  ["a removed last line", "a\r\nb", "\nb", "", "a"],
  ["a UTF-8 mark", "\xef\xbb\xbfa\nb\n", "a", "z\na", "\xef\xbb\xbfz\na\nb\n"],
  ["a UTF-8 mark and a stray byte", "\xef\xbb\xbfa\n\xff\n", "a", "z", "\xef\xbb\xbfz\n\xff\n"],
  [
    "a mark that was encoded twice",
    "\xef\xbb\xbf\xc3\xaf\xc2\xbb\xc2\xbfint a;\n",
    "a;",
    "b;",
    "\xef\xbb\xbf\xc3\xaf\xc2\xbb\xc2\xbfint b;\n",
  ],
  ["Windows-1252", "caf\xe9 1\n", "1", "2 €", "caf\xe9 2 \x80\n"],
  ["Shift JIS on the changed line", "x = 1; // \x81\x40\x8d\x9d\n", "x = 1", "x = 22", "x = 22; // \x81\x40\x8d\x9d\n"],
  ["a replacement pattern", "a\n", "a", "$&$1", "$&$1\n"],
])("%s", (_name, before, oldText, newText, after) => {
  expect(apply(bytesOf(before), oldText, newText).toString("latin1")).toBe(after);
});

test.each([
  ["utf-16le", true],
  ["utf-16be", true],
  ["utf-16le", false],
  ["utf-32le", true],
  ["utf-8", false],
] as const)("%s stays so, with a mark: %s", (encoding, addBOM) => {
  const encode = (text: string) => iconv.encode(text, encoding, { addBOM });
  expect(apply(encode("int first; // 😀\r\nint b;\n"), "😀", "😁 é")).toEqual(encode("int first; // 😁 é\r\nint b;\n"));
});

test("what the encoding cannot hold, and a damaged file, are refused", () => {
  expect(() => apply(bytesOf("caf\xe9\n"), "caf", "→")).toThrow(/cannot hold "→"/);
  expect(() => apply(bytesOf("\xff\xfea\0b\0c"), "a", "z")).toThrow(/damaged utf-16le/);
});

test("any text reads back as it was written, and the same text keeps every byte", () => {
  const textOf = (...units: string[]) =>
    fc.string({ unit: fc.constantFrom("a", "b", "é", "\n", ...units), maxLength: 20 });
  fc.assert(
    fc.property(textOf("\r", "\r\n"), textOf(), (stored, text) => {
      const bytes = Buffer.from(stored);
      expect(decodeText(rewriteBytes(bytes, text))).toBe(text);
      expect(rewriteBytes(bytes, decodeText(bytes) ?? "")).toEqual(bytes);
    }),
    { seed: 1, numRuns: 3000 },
  );
});

test.each([
  ["x", /2 times \(lines 1, 3\)/],
  ["    y  = 1;", /Line 2 matches but for white space. It reads "\\ty = 1;"/],
  ["z", /not in the file. Read those lines again/],
])("a text that matches no one place says why: %j", (oldText, advice) => {
  expect(() => replaceText("x\n\ty = 1;\nx\n", [{ oldText, newText: "" }])).toThrow(advice);
});
