import { availableParallelism } from "node:os";
import path from "node:path";
import { BuildError, compile, type Unit } from "../compile";
import { isSameName, scopeOf, simpleName } from "../cpp/names";
import { outlineOf, sourcesMentioning } from "../definitions";
import { isSource } from "../dialect";
import { generatedSources } from "../generators";
import { maskCode } from "../outline";
import { byCloseness, isSideCode, type Project, sourceText } from "../project";
import { type LinkSymbol, symbolTable } from "./symbols";

const MOST_CANDIDATES = 4;
const MOST_SIBLINGS = 60;
const DEFAULTED = /\b(\w+::(?:~?\w+|operator=))\s*\([^;{]*=\s*default\b/g;
const VARIABLE =
  /^(?!extern\s+\w|static\b|typedef\b|return\b)\w[^;(){}=\n]*?(?:\(\s*\*\s*)?\b(\w+)\s*(?:\[[^\n;]*\]\s*|\)\s*\([^;{]*\)\s*)?[=;,]/gm;

/** Compiles files on all cores. A file that fails gives its error in place of an object. */
export async function compileAll(project: Project, files: readonly string[]): Promise<Map<string, Unit | BuildError>> {
  const results = new Map<string, Unit | BuildError>();
  const queue = [...files];
  const worker = async () => {
    for (let file = queue.shift(); file; file = queue.shift()) {
      try {
        results.set(file, await compile(project, file));
      } catch (error) {
        if (!(error instanceof BuildError)) throw error;
        results.set(file, error);
      }
    }
  };
  // Every worker's compiler must be gone before a cancel is passed on.
  const ended = await Promise.allSettled(Array.from({ length: availableParallelism() }, worker));
  for (const end of ended) if (end.status === "rejected") throw end.reason;
  return results;
}

/** The sources that look as if they define each symbol, likeliest first. */
async function findDefiners(project: Project, symbols: readonly LinkSymbol[]): Promise<Map<LinkSymbol, string[]>> {
  const definers = new Map(symbols.map((symbol): [LinkSymbol, string[]] => [symbol, []]));
  const words = symbols.map(({ plain }) => simpleName(plain).replace("~", ""));
  for (const file of byCloseness(project, project.file, await sourcesMentioning(project, words))) {
    const code = maskCode(await sourceText(project, file));
    const definitions = (await outlineOf(project, file)).filter(({ header }) => !/\bstatic\b/.test(header));
    const variables = new Set([...code.matchAll(VARIABLE)].map((match) => match[1]));
    const defaulted = [...code.matchAll(DEFAULTED)].map(([, name = ""]) => name);
    const defines = ({ plain, kind }: LinkSymbol) => {
      if (defaulted.some((name) => isSameName(kind === "class" ? scopeOf(name) : name, plain))) return true;
      // A class's tables go with its first virtual method that is not inline.
      if (kind === "class")
        return definitions.some(({ qualified }) => qualified.split("::").at(-2) === simpleName(plain));
      if (definitions.some(({ qualified }) => isSameName(qualified, plain))) return true;
      const member = plain.split("::").slice(-2).join("::");
      return (
        kind !== "function" && (variables.has(simpleName(plain)) || (member.includes("::") && code.includes(member)))
      );
    };
    for (const symbol of symbols.filter(defines)) definers.get(symbol)?.push(file);
  }
  return definers;
}

/**
 * The units that define some of the symbols. Only the compiler's word counts; the text just says where to look.
 * With `isLastResort` it also tries the target's neighbours, and fails if a likely source does not compile.
 */
export async function resolveInWorkspace(
  project: Project,
  symbols: readonly LinkSymbol[],
  linked: readonly Unit[],
  isLastResort: boolean,
): Promise<Unit[]> {
  if (symbols.length === 0) return [];
  const used = new Set(linked.flatMap((unit) => [unit.file, ...unit.source.definitions.map(({ file }) => file)]));
  const definers = await findDefiners(project, symbols);
  const candidates = (symbol: LinkSymbol) =>
    (definers.get(symbol) ?? []).filter((file) => !used.has(file) && (isLastResort || !isSideCode(project, file)));
  const found: Unit[] = [];
  let missing = symbols;
  const failures = new Map<string, BuildError>();

  const attempt = async (files: readonly string[]) => {
    const results = await compileAll(project, [...new Set(files)]);
    for (const file of new Set(files)) {
      const result = results.get(file);
      if (result instanceof BuildError) failures.set(file, result);
      if (!result || result instanceof BuildError) continue;
      const { defined } = await symbolTable(project, result);
      if (missing.some(({ name }) => defined.has(name))) found.push(result);
      missing = missing.filter(({ name }) => !defined.has(name));
    }
  };
  for (let rank = 0; rank < MOST_CANDIDATES; rank++)
    await attempt(missing.flatMap((symbol) => candidates(symbol)[rank] ?? []));
  if (found.length > 0 || !isLastResort) return found;

  const generated = (await generatedSources(project)).filter((file) => !used.has(file));
  await attempt(generated);
  if (found.length > 0) return found;
  const suspects = symbols.flatMap(candidates);
  for (const file of generated) {
    const text = await sourceText(project, file);
    if (symbols.some(({ plain }) => text.includes(simpleName(plain)))) suspects.push(file);
  }
  const broken = suspects.find((file) => failures.has(file) && !isSideCode(project, file));
  if (broken) throw failures.get(broken);
  // A macro may build a definition's name, and then no search of the text finds it.
  const siblings = project.files.filter(
    (file) =>
      isSource(file) &&
      path.dirname(file) === path.dirname(project.file) &&
      !used.has(file) &&
      !isSideCode(project, file),
  );
  if (siblings.length <= MOST_SIBLINGS) await attempt(siblings);
  return found;
}
