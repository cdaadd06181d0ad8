import path from "node:path";
import type { FunctionAnalysis, Site } from "../language";
import { type Caller, checksArgument, findCallers } from "./callers";
import { BuildError, compile, declarationsOf, type Unit } from "./compile";
import { configure } from "./configure";
import { type Contract, commentAt, readContract } from "./contract";
import type { CFunction, Declarations } from "./declarations";
import type { Draft } from "./draft";
import { implementationMacro } from "./flags";
import { lineFinder, outline } from "./outline";
import { reachableFrom } from "./preprocessed";
import { type Project, sourceText } from "./project";
import { findExtents, isFlags } from "./roles";

const PRIVATE_HEADER = /(?:^|[/_.-])(?:internals?|int|priv\w*|impl|details?)(?:[/_.-]|$)/i;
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
  /** Why its callers may be keeping some inputs from it. Undefined for a function that must cope with any. */
  shielded: string | undefined;
}

/** Parses a file, running the project's configure step if it does not compile without. */
export async function parseFile(project: Project, file: string): Promise<ParsedFile | BuildError> {
  try {
    const macro = implementationMacro(file, await sourceText(project, file));
    const unit = await compile(project, file, file, macro ? [`-D${macro}`] : []);
    return { unit, declarations: await declarationsOf(project, unit) };
  } catch (error) {
    if (!(error instanceof BuildError)) throw error;
    return (await configure(project)) ? parseFile(project, file) : error;
  }
}

function whyShielded(
  project: Project,
  fn: CFunction,
  comments: string,
  callers: readonly Caller[],
): string | undefined {
  if (callers.length === 0) return undefined;
  const headers = fn.places
    .filter(({ file }) => file.endsWith(".h"))
    .map(({ file }) => project.run.workspace.relative(file));
  const isPrivate = headers.length > 0 && headers.every((header) => PRIVATE_HEADER.test(header));
  const isHeaderApi =
    fn.places.every(({ file }) => file.endsWith(".h")) && callers.every(({ file }) => file.endsWith(".c"));
  if (
    (fn.isStatic && !isHeaderApi) ||
    isPrivate ||
    fn.name.startsWith("_") ||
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
async function hasTerminatorFlag(project: Project, fn: CFunction): Promise<boolean> {
  if (!fn.parameters.some((parameter) => parameter.type.kind === "enum" || isFlags(fn, parameter))) return false;
  const texts = await Promise.all(fn.places.map(({ file }) => sourceText(project, file)));
  return texts.some((text) => /\b[A-Z_\d]*(?:NULL?|ZERO)_?TERM/.test(text));
}

/** Undefined if the file, with today's flags, does not define the function. */
export async function gatherFacts(project: Project, parsed: ParsedFile, name: string): Promise<Facts | undefined> {
  const fn = parsed.declarations.functions.get(name);
  if (!fn?.places.some(({ defines }) => defines)) return undefined;
  const found = await Promise.all(
    fn.places.map(async ({ file, line }) => commentAt(await sourceText(project, file), line)),
  );
  const comments = [...new Set(found)].join("\n\n").trim();
  const callers = await findCallers(project, name, parsed.unit.file, fn.isStatic);
  const contract = readContract(fn, comments, findExtents(fn));
  const reached = reachableFrom(name, parsed.unit.source.definitions);
  return {
    ...parsed,
    fn,
    comments,
    contract: { ...contract, terminated: contract.terminated || (await hasTerminatorFlag(project, fn)) },
    allocates:
      /\bfree|alloc/i.test(comments) || reached.some(({ body }) => /\b\w*(?:alloc\w*|strn?dup)\s*\(/.test(body)),
    callers,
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
  const text = await sourceText(project, path.resolve(workspace.root, target.file));
  const written = outline(text).find(({ name }) => name === target.function);
  const lastLine = Math.min(written ? lineFinder(text)(written.close) : target.line, target.line + MOST_SOURCE_LINES);
  const numbered = text
    .split("\n")
    .slice(target.line - 1, lastLine)
    .map((line, index) => `${target.line + index}: ${line}`);
  const headers =
    facts?.fn.places.filter(({ defines }) => !defines).map(({ file }) => `Declared in ${workspace.relative(file)}.`) ??
    [];
  const about = [...headers, facts?.comments ?? commentAt(text, target.line)].join("\n").trim();

  const { terminated, leastLength, conditions = [] } = facts?.contract ?? {};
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
    ownership: draft?.cleanup.toReversed() ?? [],
    setup:
      draft?.calls.filter(
        (name) => name !== target.function && !draft.cleanup.some((line) => line.includes(`${name}(`)),
      ) ?? [],
    callers: (facts?.callers ?? [])
      .slice(0, 20)
      .map(({ file, line, function: name }) => ({ file: workspace.relative(file), line, function: name })),
  };
}
