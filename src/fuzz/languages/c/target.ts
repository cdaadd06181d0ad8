import { UserError } from "../../../protocol/errors";
import type { Site } from "../language";
import { BuildError } from "./compile";
import { readContract } from "./contract";
import { isSameName, simpleName } from "./cpp/names";
import { outlineCpp } from "./cpp/outline";
import { outlineOf, sourcesMentioning } from "./definitions";
import { isHeader } from "./dialect";
import { Obstacle } from "./draft";
import { findFunction, type ParsedFile } from "./facts";
import { draftHarness } from "./harness";
import { lineFinder, maskCode } from "./outline";
import { reachableFrom } from "./preprocessed";
import { byCloseness, type Project, sourceText } from "./project";
import { findExtents, verbs } from "./roles";

const MOST_RANKED = 40;
const MOST_SUGGESTIONS = 5;
const READS_OUTSIDE_DATA =
  /\b(?:parse|decode|decompress|uncompress|inflate|load|read|unpack|deserialize|scan|tokenize)/;

interface Candidate {
  name: string;
  line: number;
  firstLine: number;
  lastLine: number;
}

async function writtenFunctions(project: Project, file: string): Promise<Candidate[]> {
  const lineOf = lineFinder(await sourceText(project, file));
  return (await outlineOf(project, file))
    .filter(({ kind }) => kind === "function")
    .map(({ name, qualified, at, close, header }) => ({
      name: qualified,
      line: lineOf(at),
      firstLine: lineOf(at) - (header.slice(0, header.indexOf(name)).match(/\n/g)?.length ?? 0),
      lastLine: lineOf(close - 1),
    }));
}

/** The functions of a file: those that the compiler sees, macro-made ones included, then those that an `#if` hides. */
async function listFunctions(project: Project, file: string, parsed: ParsedFile | BuildError): Promise<Candidate[]> {
  const written = await writtenFunctions(project, file);
  if (parsed instanceof BuildError) return written;
  const fullNames = new Map(
    [...parsed.declarations.functions.values()].flatMap(({ name, places }) =>
      places
        .filter((place) => place.defines && place.file === file)
        .map(({ line }) => [`${line} ${simpleName(name)}`, name] as const),
    ),
  );
  const seen = parsed.unit.source.definitions
    .filter((definition) => definition.file === file && definition.kind === "function")
    .map(({ qualified, line, endLine }) => ({
      name:
        qualified === "faultline_user_main" ? "main" : (fullNames.get(`${line} ${simpleName(qualified)}`) ?? qualified),
      line,
      firstLine: written.find((other) => other.line === line)?.firstLine ?? line,
      lastLine: endLine,
    }));
  return [
    ...seen,
    ...written.filter(({ name, line }) => !seen.some((other) => other.line === line && isSameName(other.name, name))),
  ];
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
    editDistance(lower, (lower.includes("::") ? name : simpleName(name)).toLowerCase()) -
    (name.toLowerCase().includes(lower) ? name.length / 2 : 0);
  return [...new Set(candidates.map(({ name }) => name))]
    .sort((a, b) => distance(a) - distance(b))
    .slice(0, MOST_SUGGESTIONS);
}

/** Favours public functions that read outside data, reach much code and leave the rules little to guess. */
function promise({ name, line }: Candidate, parsed: ParsedFile): number {
  const fn = findFunction(parsed.declarations, { function: name, line });
  const habits = { usages: [], constants: new Set<string>() };
  const draft = fn && draftHarness({ ...parsed, fn, contract: readContract(fn, "", []), allocates: false, habits }, []);
  if (!fn || !draft || draft instanceof Obstacle) return 0;
  const size = reachableFrom(name, parsed.unit.source.definitions)
    .filter(({ kind }) => kind === "function")
    .reduce((lines, { line, endLine }) => lines + endLine - line + 1, 0);
  const factors = [
    fn.isStatic || fn.member?.isPublic === false ? 0.05 : 1,
    fn.places.some(({ file }) => isHeader(file)) ? 1 : 0.5,
    draft.hasInput ? 1 : 0.01,
    // A buffer of the exact size shows more than a C string does.
    findExtents(fn).length > 0 ? 1.5 : 1,
    READS_OUTSIDE_DATA.test(verbs(fn)) ? 3 : 1,
    0.8 ** draft.guesses.length,
    0.95 ** (fn.parameters.length + verbs(fn).split(" ").length),
  ];
  return factors.reduce((score, factor) => score * factor, size);
}

/** What a header declares at a line, if that is a prototype: its name, with its class if it stands in one. */
async function declaredAt(project: Project, file: string, line: number): Promise<string | undefined> {
  const lines = maskCode(await sourceText(project, file)).split("\n");
  const name = /\b([A-Za-z_]\w*[a-z]\w*)\s*\([^{]*?;/.exec(lines.slice(line - 1, line + 8).join("\n"));
  if (!name?.[1] || name.index > (lines[line - 1]?.length ?? 0)) return undefined;
  // With a body in the prototype's place, the outline tells which scopes are open there.
  return outlineCpp([...lines.slice(0, line - 1), `; void ${name[1]}() {}`].join("\n")).at(-1)?.qualified;
}

/** The source that defines a function which a header only declares, and the name to look for. Any other file stands for itself. */
export async function definitionOf(
  project: Project,
  file: string,
  wanted: string | undefined,
): Promise<{ file: string; wanted: string | undefined }> {
  if (!wanted || !isHeader(file)) return { file, wanted };
  const own = await writtenFunctions(project, file);
  const line = /^:\d+$/.test(wanted) ? Number(wanted.slice(1)) : undefined;
  if (line && own.some(({ firstLine, lastLine }) => firstLine <= line && line <= lastLine)) return { file, wanted };
  const name = line ? await declaredAt(project, file, line) : wanted;
  if (!name || !(await sourceText(project, file)).includes(simpleName(name))) return { file, wanted };
  for (const candidate of [file, ...byCloseness(project, file, await sourcesMentioning(project, [simpleName(name)]))]) {
    if ((await writtenFunctions(project, candidate)).some((found) => isSameName(found.name, name)))
      return { file: candidate, wanted: name };
  }
  return { file, wanted };
}

function mostPromising(candidates: readonly Candidate[], parsed: ParsedFile | BuildError): Candidate | undefined {
  if (candidates.length === 1) return candidates[0];
  const reads = (candidate: Candidate) => Number(READS_OUTSIDE_DATA.test(verbs(candidate)));
  // Planning a harness for each of a large class library's methods would take seconds.
  const isMany = !(parsed instanceof BuildError) && parsed.unit.dialect === "c++";
  const shortlist = candidates.toSorted((a, b) => reads(b) - reads(a)).slice(0, isMany ? MOST_RANKED : undefined);
  const score = (candidate: Candidate) =>
    (parsed instanceof BuildError ? reads(candidate) : promise(candidate, parsed)) - Number(candidate.name === "main");
  return shortlist.map((candidate) => ({ candidate, score: score(candidate) })).sort((a, b) => b.score - a.score)[0]
    ?.candidate;
}

/**
 * Finds the function that the user means: by name, by `:LINE`, or, with neither, the file's most promising.
 * Where a name fits several, as with overloads, it takes the most promising of those.
 */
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
    const hint = isHeader(file) ? "Name the .c or .cpp file that does." : "Name a file that does.";
    throw new UserError(`${relative} defines no function. ${hint}`);
  }

  if (!wanted) return site(mostPromising(candidates, parsed) ?? first);
  if (/^:\d+$/.test(wanted)) {
    const line = Number(wanted.slice(1));
    const around = candidates.find(({ firstLine, lastLine }) => firstLine <= line && line <= lastLine);
    if (around) return site(around);
    const nearest = candidates.toSorted((a, b) => Math.abs(a.line - line) - Math.abs(b.line - line))[0] ?? first;
    throw new UserError(
      `Line ${line} of ${relative} is in no function. The nearest is ${nearest.name}, at line ${nearest.line}.`,
    );
  }
  const name = wanted.replace(/^::/, "");
  const exact = candidates.filter((candidate) => candidate.name === name);
  const named = mostPromising(
    exact.length > 0 ? exact : candidates.filter((candidate) => candidate.name.endsWith(`::${name}`)),
    parsed,
  );
  if (named) return site(named);
  throw new UserError(
    `${relative} defines no function ${wanted}. The nearest names in it: ${nearestNames(wanted, candidates).join(", ")}.`,
  );
}
