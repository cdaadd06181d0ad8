import path from "node:path";
import type { FunctionAnalysis, Site } from "../language";
import { type Caller, checksArgument, findCallers } from "./callers";
import { BuildError, compile, missingHeaders, type Unit } from "./compile";
import { mendBuild } from "./configure";
import { type Contract, commentAt, readContract } from "./contract";
import { isSameName, simpleName } from "./cpp/names";
import type { CFunction, Declarations } from "./declarations";
import { outlineOf } from "./definitions";
import { isHeader, isPrivateHeader, isSource } from "./dialect";
import type { Draft } from "./draft";
import { implementationMacro } from "./flags";
import { lackingGenerator } from "./generators";
import { escapeRegExp, lineFinder } from "./outline";
import { declarationsOf } from "./parse";
import { type PlacedDefinition, reachableFrom } from "./preprocessed";
import { byCloseness, type Project, sourceText } from "./project";
import { findExtents, isFlags } from "./roles";
import { findUsages, type Habits } from "./usage";

const ALLOCATES = /\b\w*(?:alloc\w*|strn?dup|_new|_create|_detach)\s*\(|\bnew\s+\w/;
const MAY_OPEN = /open|creat|stat|access|unlink|remove|rename|dir|file|path|load|read|write|save|parse|exec|system/i;
const MOST_INCLUDERS = 3;
const MOST_SOURCE_LINES = 150;

/** A source file as the compiler sees it. */
export interface ParsedFile {
  unit: Unit;
  declarations: Declarations;
}

/** What the rules know of one function. */
export interface Facts extends ParsedFile {
  fn: CFunction;
  comments: string;
  contract: Contract;
  allocates: boolean;
  callers: Caller[];
  habits: Habits;
  /** Why its callers may be keeping some inputs from it. Undefined for a function that must cope with any. */
  shielded: string | undefined;
}

async function parseAlone(project: Project, file: string): Promise<ParsedFile | BuildError> {
  try {
    const macro = implementationMacro(file, await sourceText(project, file));
    const unit = await compile(project, file, file, macro ? [`-D${macro}`] : []);
    return { unit, declarations: await declarationsOf(project, unit) };
  } catch (error) {
    if (error instanceof BuildError) return error;
    throw error;
  }
}

/** The files that include another, headers first. */
async function includersOf(project: Project, file: string): Promise<string[]> {
  const includes = new RegExp(String.raw`#\s*include\s*["<](?:[^">]*/)?${escapeRegExp(path.basename(file))}[">]`);
  const found: string[] = [];
  for (const other of byCloseness(
    project,
    file,
    project.files.filter((listed) => isHeader(listed) || isSource(listed)),
  )) {
    if (found.length < MOST_INCLUDERS && includes.test(await sourceText(project, other))) found.push(other);
  }
  return found.toSorted((a, b) => Number(isSource(a)) - Number(isSource(b)));
}

/** Parses a file. If it does not compile alone, it may as part of one that includes it, or after the project's configure step. */
export async function parseFile(project: Project, file: string): Promise<ParsedFile | BuildError> {
  const alone = await parseAlone(project, file);
  if (!(alone instanceof BuildError)) return alone;
  for (const includer of alone.log.includes("file not found") ? [] : await includersOf(project, file)) {
    const parsed = await parseAlone(project, includer);
    if (!(parsed instanceof BuildError) && parsed.unit.source.definitions.some((found) => found.file === file))
      return parsed;
  }
  if (await mendBuild(project, alone)) return parseFile(project, file);
  return (await lackingGenerator(project, missingHeaders(alone))) ?? alone;
}

function whyShielded(
  project: Project,
  fn: CFunction,
  comments: string,
  callers: readonly Caller[],
): string | undefined {
  const isHidden = fn.member?.isPublic === false || /(?:^|::)(?:details?|internal|impl)::/.test(fn.name);
  if (isHidden) return `${fn.name} is internal, and its callers may rule this input out.`;
  if (callers.length === 0) return undefined;
  const headers = fn.places
    .filter(({ file }) => isHeader(file))
    .map(({ file }) => project.run.workspace.relative(file));
  const isPrivate = headers.length > 0 && headers.every(isPrivateHeader);
  const isHeaderApi = fn.places.every(({ file }) => isHeader(file)) && callers.every(({ file }) => isSource(file));
  if (
    (fn.isStatic && !isHeaderApi) ||
    isPrivate ||
    simpleName(fn.name).startsWith("_") ||
    /\binternal (?:use|helper|function)|^internal\b/i.test(comments)
  ) {
    return `${fn.name} is internal, and its callers may rule this input out.`;
  }
  const extents = findExtents(fn).flatMap(({ buffer, bound }) => [buffer, bound]);
  const positions = (extents.length > 0 ? extents : fn.parameters).map((parameter) => fn.parameters.indexOf(parameter));
  const allCheck = callers.every((caller) => positions.some((position) => checksArgument(caller, position)));
  return allCheck ? `Every caller of ${fn.name} checks its arguments first, and may rule this input out.` : undefined;
}

/** A flag such as `X_NULLTERM` tells the function to go by the terminator, and the harness may well set it. */
function withTerminatorFlag(contract: Contract, fn: CFunction, comments: string, { constants }: Habits): Contract {
  const [flag, ...others] = [...constants].filter((name) => /^[\w:]*(?:NULL?|ZERO)_?TERM[A-Z_]*$/.test(name));
  const switches = fn.parameters.filter((parameter) => parameter.type.kind === "enum" || isFlags(fn, parameter));
  if (!flag || switches.length === 0) return contract;
  const [flags] = switches.filter((parameter) => isFlags(fn, parameter));
  const isItsOnlyUse = others.length === 0 && (!contract.terminated || comments.includes(simpleName(flag)));
  const terminatorFlag = flags && switches.length === 1 && isItsOnlyUse ? { flag, parameter: flags } : undefined;
  return { ...contract, terminated: true, terminatorFlag };
}

/** The definition that a site names. Among overloads it is the last to start at or before the site's line. */
export function findFunction(
  { functions }: Declarations,
  site: Pick<Site, "function" | "line">,
): CFunction | undefined {
  const lineOf = (fn: CFunction) => fn.places.find(({ defines }) => defines)?.line ?? 0;
  const defined = [...functions.values()].filter((fn) => lineOf(fn) > 0 && isSameName(fn.name, site.function));
  const exact = defined.filter(({ name }) => name === site.function);
  const named = (exact.length > 0 ? exact : defined).toSorted((a, b) => lineOf(a) - lineOf(b));
  return named.findLast((fn) => lineOf(fn) <= site.line) ?? named[0];
}

/** True if the code names no stream of files, and calls nothing in another source, nor any library function whose name speaks of files. */
function leavesFilesAlone(reached: readonly PlacedDefinition[], { functions }: Declarations): boolean {
  const own = new Set(reached.map(({ name }) => name));
  const unseen = [...functions.values()].filter(({ places }) => !places.some(({ defines }) => defines));
  const elsewhere = new Set(unseen.map(({ name }) => simpleName(name)));
  const called = reached.flatMap(({ body }) => body.match(/\b\w+(?=\s*\()/g) ?? []);
  const opens = reached.some(({ body }) => /fstream|filesystem/.test(body));
  return !opens && !called.some((name) => elsewhere.has(name) || (!own.has(name) && MAY_OPEN.test(name)));
}

async function findHabits(project: Project, fn: CFunction, { enums }: Declarations): Promise<Habits> {
  const headers = await Promise.all(
    fn.places.filter(({ file }) => isHeader(file)).map(({ file }) => sourceText(project, file)),
  );
  const macros = headers.flatMap((text) =>
    [...text.matchAll(/^[ \t]*#[ \t]*define[ \t]+(\w+)[ \t]+[-(\w]/gm)].map(([, name = ""]) => name),
  );
  return { usages: await findUsages(project, fn.name), constants: new Set([...macros, ...[...enums.values()].flat()]) };
}

/** Undefined if the file, with today's flags, does not define the function. */
export async function gatherFacts(project: Project, parsed: ParsedFile, site: Site): Promise<Facts | undefined> {
  const fn = findFunction(parsed.declarations, site);
  if (!fn) return undefined;
  const found = await Promise.all(
    fn.places.map(async ({ file, line }) => commentAt(await sourceText(project, file), line)),
  );
  const comments = [...new Set(found)].join("\n\n").trim();
  const callers = await findCallers(project, fn, parsed.unit.file);
  const contract = readContract(fn, comments, findExtents(fn));
  const habits = await findHabits(project, fn, parsed.declarations);
  const reached = reachableFrom(fn.name, parsed.unit.source.definitions);
  const calls = (name: RegExp) => reached.some(({ uses }) => uses.some((used) => name.test(used)));
  return {
    ...parsed,
    fn,
    comments,
    contract: {
      ...withTerminatorFlag(contract, fn, comments, habits),
      freedBy: comments.match(/\b\w*(?:free|release|destroy|delete|dispose|unref)\w*/gi) ?? [],
      jumpsOut: calls(/longjmp$/) && !calls(/setjmp$/),
      leavesFilesAlone: leavesFilesAlone(reached, parsed.declarations),
    },
    allocates: /\bfree|alloc/i.test(comments) || reached.some(({ body }) => ALLOCATES.test(body)),
    callers,
    habits,
    shielded: whyShielded(project, fn, comments, callers),
  };
}

/** The facts in words. Without `facts`, which need a compiler, the source as written has to do. */
export async function describeFunction(
  project: Project,
  target: Site,
  facts: Facts | undefined,
  draft: Draft | undefined,
): Promise<FunctionAnalysis> {
  const { workspace } = project.run;
  const file = path.resolve(workspace.root, target.file);
  const text = await sourceText(project, file);
  const lineOf = lineFinder(text);
  const named = (await outlineOf(project, file)).filter(({ qualified }) => isSameName(qualified, target.function));
  const written = named.find(({ at }) => lineOf(at) === target.line) ?? named[0];
  const lastLine = Math.min(written ? lineOf(written.close) : target.line, target.line + MOST_SOURCE_LINES);
  const numbered = text
    .split("\n")
    .slice(target.line - 1, lastLine)
    .map((line, index) => `${target.line + index}: ${line}`);
  const headers =
    facts?.fn.places.filter(({ defines }) => !defines).map(({ file }) => `Declared in ${workspace.relative(file)}.`) ??
    [];
  const about = [...headers, facts?.comments ?? commentAt(text, target.line)].join("\n").trim();

  const { terminated, leastLength, conditions = [] } = facts?.contract ?? {};
  const undoing = [...(draft?.released ?? []), ...(draft?.cleanup.toReversed() ?? [])];
  const extents = facts ? findExtents(facts.fn) : [];
  return {
    signature: written?.header.replace(/\s+/g, " ") ?? target.function,
    source: [...(about ? [`/* ${about} */`] : []), ...numbered].join("\n"),
    visibility: facts?.shielded || facts?.fn.isStatic ? "internal" : "public",
    preconditions: [
      ...extents.map(({ buffer, bound, by }) => `${bound.name} seems to be the ${by} of ${buffer.name}.`),
      ...(terminated ? ["The input ends with a NUL."] : []),
      ...(leastLength ? [`The input's length is at least ${leastLength}.`] : []),
      ...conditions.map((condition) => condition.text),
    ],
    ownership: undoing,
    setup: [...new Set(draft?.calls)].filter(
      (name) =>
        name !== target.function &&
        !draft?.followUps.includes(name) &&
        !undoing.some((line) => line.includes(`${name}(`)),
    ),
    callers: (facts?.callers ?? [])
      .slice(0, 20)
      .map(({ file, line, function: name }) => ({ file: workspace.relative(file), line, function: name })),
  };
}
