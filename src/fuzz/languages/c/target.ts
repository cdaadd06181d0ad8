import path from "node:path";
import { UserError } from "../../../protocol/errors";
import type { Site } from "../language";
import { BuildError } from "./compile";
import { readContract } from "./contract";
import { Obstacle } from "./draft";
import type { ParsedFile } from "./facts";
import { draftHarness } from "./harness";
import { lineFinder, outline } from "./outline";
import { reachableFrom } from "./preprocessed";
import { byCloseness, type Project, sourcesMentioning, sourceText } from "./project";
import { findExtents, words } from "./roles";

const MOST_SUGGESTIONS = 5;
const READS_OUTSIDE_DATA =
  /\b(?:parse|decode|decompress|uncompress|inflate|load|read|unpack|deserialize|scan|tokenize)/;

interface Candidate {
  name: string;
  line: number;
  firstLine: number;
  lastLine: number;
}

function writtenFunctions(text: string): Candidate[] {
  const lineOf = lineFinder(text);
  return outline(text)
    .filter(({ kind }) => kind === "function")
    .map(({ name, at, close, header }) => ({
      name,
      line: lineOf(at),
      firstLine: lineOf(at) - (header.slice(0, header.indexOf(name)).match(/\n/g)?.length ?? 0),
      lastLine: lineOf(close - 1),
    }));
}

/** The functions of a file: those that the compiler sees, macro-made ones included, then those that an `#if` hides. */
async function listFunctions(project: Project, file: string, parsed: ParsedFile | BuildError): Promise<Candidate[]> {
  const written = writtenFunctions(await sourceText(project, file));
  const compiled = parsed instanceof BuildError ? [] : parsed.unit.source.definitions;
  const seen = compiled
    .filter((definition) => definition.file === file && definition.kind === "function")
    .map(({ name, line, endLine }) => ({
      name: name === "faultline_user_main" ? "main" : name,
      line,
      firstLine: written.find((other) => other.line === line)?.firstLine ?? line,
      lastLine: endLine,
    }));
  return [...seen, ...written];
}

function editDistance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (const [i, letter] of [...a].entries()) {
    const next = [i + 1];
    for (const [j, other] of [...b].entries()) {
      next.push(Math.min((next[j] ?? 0) + 1, (row[j + 1] ?? 0) + 1, (row[j] ?? 0) + Number(letter !== other)));
    }
    row = next;
  }
  return row[b.length] ?? 0;
}

function nearestNames(wanted: string, candidates: readonly Candidate[]): string[] {
  const lower = wanted.toLowerCase().slice(0, 100);
  const distance = (name: string) =>
    editDistance(lower, name.toLowerCase()) - (name.toLowerCase().includes(lower) ? name.length / 2 : 0);
  return [...new Set(candidates.map(({ name }) => name))]
    .sort((a, b) => distance(a) - distance(b))
    .slice(0, MOST_SUGGESTIONS);
}

/** Favours public functions that read outside data, reach much code and leave the rules little to guess. */
function promise(name: string, parsed: ParsedFile): number {
  const fn = parsed.declarations.functions.get(name);
  const draft = fn && draftHarness({ ...parsed, fn, contract: readContract(fn, "", []), allocates: false }, []);
  if (!fn || !draft || draft instanceof Obstacle) return 0;
  const size = reachableFrom(name, parsed.unit.source.definitions)
    .filter(({ kind }) => kind === "function")
    .reduce((lines, { line, endLine }) => lines + endLine - line + 1, 0);
  const factors = [
    fn.isStatic ? 0.05 : 1,
    fn.places.some(({ file }) => file.endsWith(".h")) ? 1 : 0.5,
    draft.hasInput ? 1 : 0.01,
    // A buffer of the exact size shows more than a C string does.
    findExtents(fn).length > 0 ? 1.5 : 1,
    READS_OUTSIDE_DATA.test(words(name)) ? 3 : 1,
    0.8 ** draft.guesses.length,
    0.95 ** (fn.parameters.length + words(name).split(" ").length),
  ];
  return factors.reduce((score, factor) => score * factor, size);
}

/** The source that defines a function which a header only declares. Any other file stands for itself. */
export async function definingFile(project: Project, file: string, wanted: string | undefined): Promise<string> {
  if (!wanted || !/^\w+$/.test(wanted) || !file.endsWith(".h")) return file;
  const defines = async (candidate: string) =>
    writtenFunctions(await sourceText(project, candidate)).some(({ name }) => name === wanted);
  if ((await defines(file)) || !(await sourceText(project, file)).includes(wanted)) return file;
  for (const candidate of byCloseness(project, file, await sourcesMentioning(project, [wanted]))) {
    if (await defines(candidate)) return candidate;
  }
  return file;
}

/** Finds the function that the user means: by name, by `:LINE`, or, with neither, the file's most promising. */
export async function chooseTarget(
  project: Project,
  file: string,
  parsed: ParsedFile | BuildError,
  wanted: string | undefined,
): Promise<Site> {
  const relative = project.run.workspace.relative(file);
  const candidates = await listFunctions(project, file, parsed);
  const site = ({ name, line }: Candidate): Site => ({ file: relative, line, function: name });
  const [first] = candidates;
  if (!first) {
    const hint = path.extname(file) === ".h" ? "Name the .c file that does." : "Name a file that does.";
    throw new UserError(`${relative} defines no function. ${hint}`);
  }

  if (!wanted) {
    const score = ({ name }: Candidate) =>
      (parsed instanceof BuildError ? Number(READS_OUTSIDE_DATA.test(words(name))) : promise(name, parsed)) -
      Number(name === "main");
    const ranked = candidates
      .map((candidate) => ({ candidate, score: score(candidate) }))
      .sort((a, b) => b.score - a.score);
    return site(ranked[0]?.candidate ?? first);
  }
  if (/^:\d+$/.test(wanted)) {
    const line = Number(wanted.slice(1));
    const around = candidates.find(({ firstLine, lastLine }) => firstLine <= line && line <= lastLine);
    if (around) return site(around);
    const nearest = candidates.toSorted((a, b) => Math.abs(a.line - line) - Math.abs(b.line - line))[0] ?? first;
    throw new UserError(
      `Line ${line} of ${relative} is in no function. The nearest is ${nearest.name}, at line ${nearest.line}.`,
    );
  }
  const named = candidates.find(({ name }) => name === wanted);
  if (named) return site(named);
  throw new UserError(
    `${relative} defines no function ${wanted}. The nearest names in it: ${nearestNames(wanted, candidates).join(", ")}.`,
  );
}
