import { truncateSync } from "node:fs";
import path from "node:path";
import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { decodeText, MAX_TEXT_BYTES, readText } from "../../src/workspace/text";
import { tempFolder } from "../support/temp-workspace";

const TEXT = "/* café, 5 € */\nint main(void) {\n  return 0;\n}\n";

test.each([
  ["UTF-8", Buffer.from(TEXT)],
  ["UTF-8 with a mark", Buffer.from(`\ufeff${TEXT}`)],
  ["CRLF", Buffer.from(TEXT.replaceAll("\n", "\r\n"))],
  ["CR", Buffer.from(TEXT.replaceAll("\n", "\r"))],
  ["Windows-1252", iconv.encode(TEXT, "windows-1252")],
  ["Windows-1252 after a UTF-8 mark", Buffer.concat([Buffer.from("\ufeff"), iconv.encode(TEXT, "windows-1252")])],
  ["UTF-16LE", iconv.encode(TEXT, "utf-16le", { addBOM: true })],
  ["UTF-16BE", iconv.encode(TEXT, "utf-16be", { addBOM: true })],
  ["UTF-16LE with no mark", iconv.encode(TEXT, "utf-16le")],
  ["UTF-16BE with no mark", iconv.encode(TEXT, "utf-16be")],
  ["UTF-32LE", iconv.encode(TEXT, "utf-32le", { addBOM: true })],
])("%s reads as the same text", (_name, bytes) => {
  expect(decodeText(bytes)).toBe(TEXT);
});

test.each([
  ["absent.c", /absent\.c does not exist/],
  ["src", /src is a folder/],
  ["a.out", /a\.out is a binary file/],
  ["huge.c", /huge\.c is larger than the 32 MB/],
])("%s is refused with its cause", async (name, message) => {
  const folder = tempFolder({ "src/a.c": "", "a.out": Buffer.from([0x7f, 69, 76, 70, 0, 0, 0, 0]), "huge.c": "" });
  truncateSync(path.join(folder, "huge.c"), MAX_TEXT_BYTES + 1);
  await expect(readText(path.join(folder, name), name)).rejects.toThrow(message);
});
