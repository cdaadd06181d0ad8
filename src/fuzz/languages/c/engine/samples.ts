import { open } from "node:fs/promises";
import path from "node:path";
import type { Site } from "../../language";
import { simpleName } from "../cpp/names";
import { isHeader, isSource } from "../dialect";
import type { PlacedDefinition } from "../preprocessed";
import { byCloseness, type Project, sourceText } from "../project";
import { byteListsIn, stringsIn } from "./literals";

const MOST_FILES = 400;
const MOST_PIECES = 1000;
const MOST_TEST_SOURCES = 60;
const MOST_LITERALS = 1500;
/** Long inputs run slowly, and a mutation seldom hits the byte that matters. */
const LARGEST_WHOLE = 4096;
const LARGEST_PIECE = 400;
const MOST_READ = 256 * 1024;
const SAMPLE_FOLDER =
  /(?:^|\/)[\w-]*(?:tests?|examples?|samples?|corpus|corpora|seeds?|data|fixtures?|inputs?|fuzz)[\w-]*\//i;
const TEST_SOURCE = /(?:^|[/_.-])(?:\w*tests?\w*|examples?|samples?|specs?)[/_.-]/i;
const NOT_DATA =
  /\.(?:o|a|so|py|rb|pl|jl|sh|ps1|bat|cmake|am|mk|m4|build|vcx?proj|sln|expected|dict|pdf)$|(?:^|\/)(?:\.|Makefile|CMakeLists|README|LICENSE)/i;

/** At most `most` items, taken from each group in turn so that no group crowds out another. */
function fairShare<T>(groups: readonly (readonly T[])[], most: number): T[] {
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

async function fromDataFiles(project: Project, near: string): Promise<Buffer[]> {
  const byKind = new Map<string, string[]>();
  const isData = (file: string) => {
    const relative = project.run.workspace.relative(file);
    return SAMPLE_FOLDER.test(relative) && !NOT_DATA.test(relative) && !isSource(file) && !isHeader(file);
  };
  for (const file of byCloseness(project, near, project.files.filter(isData))) {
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
    whole.push(content.subarray(0, content.length > LARGEST_WHOLE ? LARGEST_WHOLE / 4 : undefined));
    if (content.length > LARGEST_WHOLE) pieces.push(piecesOf(content));
  }
  return [...whole, ...fairShare(pieces, MOST_PIECES)];
}

/** Unit tests hold their inputs as strings and byte lists. Those that name the target's code come first. */
async function fromTests(project: Project, near: string, names: readonly string[]): Promise<Buffer[]> {
  const isTest = (file: string) => isSource(file) && TEST_SOURCE.test(project.run.workspace.relative(file));
  const files = byCloseness(project, near, project.files.filter(isTest)).slice(0, MOST_FILES);
  const texts = await Promise.all(files.map((file) => sourceText(project, file)));
  const scored = texts.map((text) => ({ text, score: names.filter((name) => text.includes(name)).length }));
  const literals = scored
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .slice(0, MOST_TEST_SOURCES)
    .map(({ text }) => {
      const found = [...stringsIn(text), ...byteListsIn(text)];
      const usable = found.filter(({ length }) => length > 1 && length <= LARGEST_WHOLE);
      return [...new Map(usable.map((bytes) => [bytes.toString("latin1"), bytes])).values()];
    });
  return fairShare(literals, MOST_LITERALS);
}

/** Inputs to start from: the project's data files, the cases in its long texts, and the literals in its tests. */
export async function findSamples(
  project: Project,
  target: Site,
  code: readonly PlacedDefinition[],
): Promise<Buffer[]> {
  const near = project.run.workspace.absolute(target.file);
  const reached = code.filter(({ kind }) => kind === "function").map(({ name }) => name);
  const names = [...new Set([simpleName(target.function), path.parse(near).name, ...reached.slice(0, MOST_FILES)])];
  const samples = [...(await fromDataFiles(project, near)), ...(await fromTests(project, near, names))];
  return samples.filter(({ length }) => length > 0);
}
