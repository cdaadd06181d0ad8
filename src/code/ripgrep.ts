import { open } from "node:fs/promises";
import path from "node:path";
import which from "which";
import { runProcess } from "../process/run";
import { UserError } from "../protocol/errors";
import { assetPath } from "../workspace/locations";
import { detectEncoding, MAX_TEXT_BYTES, readText } from "../workspace/text";
import type { Workspace } from "../workspace/workspace";

export interface LineMatch {
  path: string;
  line: number;
  text: string;
}

export interface GrepRequest {
  ripgrep: string;
  workspace: Workspace;
  pattern: string;
  /** Relative paths. ripgrep never walks folders itself, so it sees only what the workspace allows. */
  files: string[];
  limit: number;
  signal: AbortSignal;
}

const TIME_LIMIT_MS = 60_000;
const ARGUMENT_CHARACTERS = process.platform === "win32" ? 24_000 : 100_000;
const SAMPLE_BYTES = 4096;
const LONGEST_TEXT = 240;
const COMMON_FLAGS = ["--no-config", "--no-messages", "--text", "--color=never"];
/** A zero byte, a lone carriage return, or the commonest ways for a byte to be no UTF-8. */
const NOT_PLAIN_UTF8 = String.raw`(?-u)\x00|\r.|(^|[\x00-\x7f])[\x80-\xbf]|[\xc0-\xff]([^\x80-\xbf]|$)|[\xe0-\xff].([^\x80-\xbf]|$)`;

/** The copy that ships with Faultline; or, where that is for another platform or not executable, the editor's or the system's. */
export async function findRipgrep(editorCopy: string | undefined): Promise<string> {
  const shipped = assetPath("dist/ripgrep", `${process.platform}-${process.arch}`, "rg");
  for (const candidate of [shipped, editorCopy, "rg"]) {
    const found = candidate && (await which(candidate, { nothrow: true }));
    if (found) return found;
  }
  throw new UserError("ripgrep was not found. Install it (the package is called ripgrep), so that rg is on PATH.");
}

/** Matching lines in file order, at most `limit` and one more. Text is searched as the editor shows it. */
export async function grep(request: GrepRequest): Promise<LineMatch[]> {
  const { workspace, files, limit } = request;
  const buffers = workspace.unsavedBuffers();
  const matches: LineMatch[] = [];
  for (const batch of batches(files)) {
    const irregular = await irregularFiles(request, batch);
    const decoded = new Map<string, string>();
    for (const file of batch) {
      const absolute = path.resolve(workspace.root, file);
      const text = buffers.get(absolute) ?? (irregular.has(file) ? await decode(absolute) : undefined);
      if (text !== undefined) decoded.set(file, text);
    }
    const plain = batch.filter((file) => !irregular.has(file) && !decoded.has(file));
    const found = [...(await searchFiles(request, plain.map(asArgument))), ...(await searchTexts(request, decoded))];
    const order = new Map(batch.map((file, index) => [file, index]));
    matches.push(...found.sort((a, b) => (order.get(a.path) ?? 0) - (order.get(b.path) ?? 0)));
    if (matches.length > limit) break;
  }
  return matches.slice(0, limit + 1);
}

/** ripgrep would take a file named `-` for its standard input. It prints paths as they were given. */
function asArgument(file: string): string {
  return `./${file}`;
}

function* batches(files: string[]): Generator<string[]> {
  let batch: string[] = [];
  let length = 0;
  for (const file of files) {
    batch.push(file);
    length += file.length + 3;
    if (length < ARGUMENT_CHARACTERS) continue;
    yield batch;
    batch = [];
    length = 0;
  }
  if (batch.length > 0) yield batch;
}

async function irregularFiles(request: GrepRequest, files: string[]): Promise<Set<string>> {
  const found = new Set<string>();
  const args = [
    "--files-with-matches",
    "--encoding=none",
    `--regexp=${NOT_PLAIN_UTF8}`,
    "--",
    ...files.map(asArgument),
  ];
  await run(request, args, (line) => found.add(line.slice(2)));
  return found;
}

/** Undefined for a binary file, of which only the start is read. */
async function decode(file: string): Promise<string | undefined> {
  const handle = await open(file);
  try {
    const { buffer, bytesRead } = await handle.read({ buffer: Buffer.alloc(SAMPLE_BYTES) });
    const isText = detectEncoding(buffer.subarray(0, bytesRead)) && (await handle.stat()).size <= MAX_TEXT_BYTES;
    return isText ? await readText(file) : undefined;
  } finally {
    await handle.close();
  }
}

/** Searches many texts with one process, by joining them and then finding each line's owner. */
async function searchTexts(request: GrepRequest, texts: Map<string, string>): Promise<LineMatch[]> {
  if (texts.size === 0) return [];
  let input = "";
  let lines = 0;
  const starts: { file: string; before: number }[] = [];
  for (const [file, text] of texts) {
    const ended = text === "" || text.endsWith("\n") ? text : `${text}\n`;
    starts.push({ file, before: lines });
    input += ended;
    lines += ended.split("\n").length - 1;
  }
  return (await searchFiles(request, ["-"], input)).flatMap(({ line, text }) => {
    const owner = starts.findLast(({ before }) => before < line);
    return owner ? [{ path: owner.file, line: line - owner.before, text }] : [];
  });
}

async function searchFiles(request: GrepRequest, files: string[], input?: string): Promise<LineMatch[]> {
  if (files.length === 0) return [];
  const { pattern, limit } = request;
  const matches: LineMatch[] = [];
  // One thread keeps the order of the files, so that the same search is always cut at the same place.
  const flags = ["--threads=1", "--crlf", "--engine=auto", `--max-count=${limit + 1}`];
  const format = ["--with-filename", "--null", "--no-heading", "--line-number", "--column"];
  const collect = (output: string) => {
    if (matches.length > limit) return;
    const [, file, line, column, text] = /^([^\0]+)\0(\d+):(\d+):(.*)/s.exec(output) ?? [];
    if (file) matches.push({ path: file.slice(2), line: Number(line), text: around(text ?? "", Number(column) - 1) });
  };
  await run(request, [...flags, ...format, `--regexp=${pattern}`, "--", ...files], collect, input);
  return matches;
}

/** A long line is cut to the part around its match, whose place ripgrep gives in bytes. */
function around(text: string, byteOffset: number): string {
  if (text.length <= LONGEST_TEXT) return text.trim();
  const offset = Buffer.from(text).subarray(0, byteOffset).toString().length;
  const from = Math.max(0, offset - LONGEST_TEXT / 4);
  const to = from + LONGEST_TEXT;
  return `${from > 0 ? "…" : ""}${text.slice(from, to).trim()}${to < text.length ? "…" : ""}`;
}

async function run(
  request: GrepRequest,
  args: string[],
  onLine: (line: string) => void,
  input?: string,
): Promise<void> {
  const { ripgrep, workspace, signal } = request;
  const result = await runProcess({
    command: ripgrep,
    args: [...COMMON_FLAGS, ...args],
    cwd: workspace.root,
    input,
    timeoutMs: TIME_LIMIT_MS,
    signal,
    reads: workspace.roots,
    writes: [],
    outputLimit: 4096,
    onLine: (line, source) => source === "stdout" && onLine(line),
  });
  if (result.timedOut) throw new UserError("The search took over a minute. Give a narrower path or a simpler pattern.");
  if (result.exitCode === undefined) throw new UserError(`ripgrep was ended by ${result.signal}. Try again.`);
  // Files that cannot be read are passed over silently, so a complaint is about the pattern.
  if (result.exitCode > 1 && result.stderr) {
    const reason = /^error: (.*)/m.exec(result.stderr)?.[1] ?? result.stderr.replace(/^rg: /, "").split("\n")[0];
    throw new UserError(
      `The pattern is not a valid regular expression (${reason}). It must match within one line. To match any of ( ) [ ] { } . * + ? | ^ $ \\ as it is, put a backslash before it.`,
    );
  }
}
