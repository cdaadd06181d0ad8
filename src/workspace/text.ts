import { isUtf8 } from "node:buffer";
import { readFile, stat } from "node:fs/promises";
import iconv from "iconv-lite";
import { codeOf, messageOf, UserError } from "../protocol/errors";

/** The largest file that is read as text. */
export const MAX_TEXT_BYTES = 32 * 1024 * 1024;
const SAMPLE_BYTES = 4096;

const BYTE_ORDER_MARKS = [
  { encoding: "utf-32le", bytes: [0xff, 0xfe, 0, 0] },
  { encoding: "utf-32be", bytes: [0, 0, 0xfe, 0xff] },
  { encoding: "utf-16le", bytes: [0xff, 0xfe] },
  { encoding: "utf-16be", bytes: [0xfe, 0xff] },
] as const;

export type Encoding = "utf-8" | "windows-1252" | (typeof BYTE_ORDER_MARKS)[number]["encoding"];

/** Source text is mostly ASCII, so in UTF-16 without a mark most bytes on one side are zero and few on the other. */
function unmarkedUtf16(sample: Buffer): Encoding | undefined {
  const zeros = (parity: number): number =>
    sample.filter((byte, index) => byte === 0 && index % 2 === parity).length / (sample.length / 2);
  const [even, odd] = [zeros(0), zeros(1)];
  if (odd > 0.6 && even < 0.05) return "utf-16le";
  return even > 0.6 && odd < 0.05 ? "utf-16be" : undefined;
}

/** Undefined for a binary file. Bytes that are not Unicode are taken as Windows-1252, which keeps all ASCII intact. */
export function detectEncoding(bytes: Buffer): Encoding | undefined {
  const marked = BYTE_ORDER_MARKS.find((mark) => mark.bytes.every((byte, index) => bytes[index] === byte));
  if (marked) return marked.encoding;
  const sample = bytes.subarray(0, SAMPLE_BYTES);
  if (sample.includes(0)) return unmarkedUtf16(sample);
  return isUtf8(bytes) ? "utf-8" : "windows-1252";
}

export function normaliseLineEnds(text: string): string {
  return text.replace(/\r\n?/g, "\n");
}

/** Text with no byte order mark and `\n` line ends, however it was saved. Undefined for a binary file. */
export function decodeText(bytes: Buffer): string | undefined {
  const encoding = detectEncoding(bytes);
  // One stray byte makes a file with a UTF-8 mark read as Windows-1252, where the mark is three letters.
  return encoding && normaliseLineEnds(iconv.decode(bytes, encoding).replace(/^\u00ef\u00bb\u00bf/, ""));
}

/** Reads a file from disk through `decodeText`. Errors call it by `name`. */
export async function readText(file: string, name = file): Promise<string> {
  let bytes: Buffer;
  try {
    const info = await stat(file);
    if (!info.isFile()) throw new UserError(`${name} is ${info.isDirectory() ? "a folder" : "no file"}. Name a file.`);
    if (info.size > MAX_TEXT_BYTES) {
      throw new UserError(
        `${name} is larger than the ${MAX_TEXT_BYTES / 1024 / 1024} MB that Faultline reads as text.`,
      );
    }
    bytes = await readFile(file);
  } catch (error) {
    if (error instanceof UserError) throw error;
    if (codeOf(error) === "ENOENT" || codeOf(error) === "ENOTDIR") {
      throw new UserError(`${name} does not exist. Check the path.`, { cause: error });
    }
    throw new UserError(`${name} cannot be read (${messageOf(error)}). Check its permissions.`, { cause: error });
  }
  const text = decodeText(bytes);
  if (text === undefined) throw new UserError(`${name} is a binary file. Name a text file.`);
  return text;
}
