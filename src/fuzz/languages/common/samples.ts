import { open } from "node:fs/promises";
import path from "node:path";
import { codeBlock } from "../../../protocol/markdown";

const MOST_FILES = 400;
const MOST_PIECES = 1000;
/** Long inputs run slowly, and a mutation seldom hits the byte that matters. */
export const LARGEST_SAMPLE = 4096;
const LARGEST_PIECE = 400;
const MOST_READ = 256 * 1024;
const MOST_SHOWN = 6;
const SHOWN_BYTES = 96;
const SAMPLE_FOLDER =
  /(?:^|\/)[\w-]*(?:tests?|examples?|samples?|corpus|corpora|seeds?|data|fixtures?|inputs?|fuzz)[\w-]*\//i;
const NOT_DATA =
  /\.(?:o|a|so|py|rb|pl|jl|sh|ps1|bat|cmake|am|mk|m4|build|vcx?proj|sln|expected|dict|pdf)$|(?:^|\/)(?:\.|Makefile|CMakeLists|README|LICENSE)/i;

/** At most `most` items, taken from each group in turn so that no group crowds out another. */
export function fairShare<T>(groups: readonly (readonly T[])[], most: number): T[] {
  const ranked = groups.flatMap((group) => {
    const stride = Math.max(1, (group.length * groups.length) / most);
    // Every `stride`th item comes first, so a long group is sampled from end to end.
    return group.map((item, index) => ({ item, rank: (index % stride) * most + index / stride }));
  });
  return ranked
    .sort((a, b) => a.rank - b.rank)
    .slice(0, most)
    .map(({ item }) => item);
}

async function startOf(file: string): Promise<Buffer> {
  const handle = await open(file).catch(() => undefined);
  try {
    const read = await handle?.read(Buffer.allocUnsafe(MOST_READ), 0, MOST_READ, 0).catch(() => undefined);
    return Buffer.from(read?.buffer.subarray(0, read.bytesRead) ?? []);
  } finally {
    await handle?.close();
  }
}

/** A long text is often a list of cases, set apart by rules or fences, or else by empty lines. */
function piecesOf(content: Buffer): Buffer[] {
  if (content.includes(0)) return [];
  const cases = content.toString("latin1").split(/^(?:([`~=#*%-])\1{7,}.*|\.|-{3}|#(?:data|errors|document))\r?\n/m);
  return cases
    .flatMap((text = "") => (text.length <= LARGEST_PIECE ? text : text.split(/\n\s*\n/)))
    .filter(({ length }) => length > 1)
    .map((text) => Buffer.from(text.slice(0, LARGEST_PIECE), "latin1"));
}

/** Whether a file, by its path in the workspace, lies among tests or examples and is no script or build file. */
export function mayBeSample(relative: string): boolean {
  return SAMPLE_FOLDER.test(relative) && !NOT_DATA.test(relative);
}

/** Inputs from data files, which are given likeliest first: each file whole, or else its start and the cases in it. */
export async function samplesIn(files: readonly string[]): Promise<Buffer[]> {
  const byKind = new Map<string, string[]>();
  for (const file of files) {
    const kind = path.dirname(file) + path.extname(file);
    byKind
      .set(kind, byKind.get(kind) ?? [])
      .get(kind)
      ?.push(file);
  }
  const whole: Buffer[] = [];
  const pieces: Buffer[][] = [];
  for (const file of fairShare([...byKind.values()], MOST_FILES)) {
    const content = await startOf(file);
    whole.push(content.subarray(0, content.length > LARGEST_SAMPLE ? LARGEST_SAMPLE / 4 : undefined));
    if (content.length > LARGEST_SAMPLE) pieces.push(piecesOf(content));
  }
  return [...whole, ...fairShare(pieces, MOST_PIECES)];
}

function showSample(sample: Buffer): string {
  const start = sample.subarray(0, SHOWN_BYTES);
  const isText = /^[\t-\r -~]*$/.test(start.toString("latin1"));
  return `${sample.length} bytes: ${isText ? JSON.stringify(start.toString()) : `hex ${start.toString("hex")}`}`;
}

/** How many samples there are, and a few of them, in Markdown for a model. */
export function describeSamples(samples: readonly Buffer[]): string {
  const step = Math.ceil(samples.length / MOST_SHOWN);
  const shown = samples.filter((_, index) => index % step === 0).map(showSample);
  return shown.length > 0
    ? `There are ${samples.length}, such as:\n\n${codeBlock(shown.join("\n"))}`
    : "None was found.";
}
