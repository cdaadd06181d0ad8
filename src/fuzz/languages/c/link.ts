import path from "node:path";
import { writeAtomic } from "../../../workspace/stored-files";
import { BuildError, compile, type Unit } from "./compile";
import { simpleName } from "./cpp/names";
import { linkProgram } from "./engine/program";
import { lackingGenerator } from "./generators";
import { compileAll, resolveInWorkspace } from "./linking/definers";
import { configuredLibraries, libraryCandidates } from "./linking/libraries";
import { type LinkSymbol, symbolTable, unresolved } from "./linking/symbols";
import { escapeRegExp } from "./outline";
import { reachableFrom } from "./preprocessed";
import { digestOf, type Project } from "./project";
import { supportFiles, template } from "./templates";

const BASE_LIBRARIES = ["-lm", "-lpthread"];
/** GNU ld words a C++ name differently from LLVM's tools, so it is asked for the mangled one. */
const MANGLED_ERRORS = process.platform === "darwin" ? [] : ["-Wl,--no-demangle"];
/** As GNU ld, lld and Apple's linker word it. */
const UNDEFINED = /undefined reference to [`'"](.+)'|undefined symbol: (.+)|^\s+"(.+)", referenced from/gm;

/** A linked fuzzer and what went into it. */
export interface Executable {
  path: string;
  harness: Unit;
  /** The user's sources. */
  units: Unit[];
  /** The driver and the stubs. */
  support: Unit[];
  libraries: string[];
  /** As the linker names them. */
  stubs: string[];
  /** The same, as the source does. */
  stubNames: string[];
}

/** Puts generated code in the build folder, under a name that its content decides, so that its object is cached. */
export async function storeSource(project: Project, name: string, source: string): Promise<string> {
  const support = supportFiles(name.endsWith(".c") ? "c" : "c++");
  const folder = path.join(project.buildFolder, "harnesses", digestOf(source, ...Object.values(support)));
  for (const [file, text] of Object.entries({ ...support, [name]: source }))
    await writeAtomic(path.join(folder, file), text);
  return path.join(folder, name);
}

export function stubsSource(stubs: readonly string[]): string {
  return template("stubs.c", { stubs: stubs.map((name) => `STUB(${name})`).join("\n") });
}

async function compileOwn(project: Project, name: string, source: string): Promise<Unit> {
  const bare = { ...project, database: [], config: { ...project.config, includes: [], defines: [] } };
  return compile(bare, await storeSource(project, name, source));
}

/** Links, and returns either the program or the symbols that it lacks. */
async function tryLink(
  project: Project,
  units: readonly Unit[],
  libraries: readonly string[],
): Promise<{ path: string; missing: LinkSymbol[] }> {
  const linked = await linkProgram(project, units, libraries, MANGLED_ERRORS);
  if ("path" in linked) return { ...linked, missing: [] };
  const open = await unresolved(project, units);
  const named = new Set([...linked.log.matchAll(UNDEFINED)].map((match) => match[1] ?? match[2] ?? match[3] ?? ""));
  // One that no object needs comes from a library.
  const missing = [...named].map(
    (text): LinkSymbol =>
      open.find(({ name, demangled }) => [name, `_${name}`, demangled].includes(text)) ?? {
        name: text,
        demangled: text,
        plain: text,
        kind: "unknown",
      },
  );
  if (missing.length > 0) return { path: "", missing };
  const error =
    /(?:multiple definition|duplicate symbol|cannot find|unable to find|library not found).*/.exec(linked.log)?.[0] ??
    "see the log";
  throw new BuildError(
    `The link failed: ${error.replace(/;.*/, "")}. Check sources and libraries in .faultline/config.yaml.`,
    linked.log,
  );
}

/** Links the harness, adding what its undefined symbols call for: the workspace's sources, then libraries, then stubs. */
export async function link(project: Project, harness: Unit, start: readonly string[]): Promise<Executable> {
  const units: Unit[] = [];
  const included = new Set(harness.source.definitions.map(({ file }) => file));
  const wanted = [...new Set([...start, ...project.config.sources])].filter((file) => !included.has(file));
  const compiled = await compileAll(project, wanted);
  for (const result of wanted.map((file) => compiled.get(file))) {
    if (result instanceof BuildError) throw result;
    if (result) units.push(result);
  }
  const support = [await compileOwn(project, "driver.c", template("driver.c"))];
  let libraries = [...configuredLibraries(project), ...BASE_LIBRARIES];

  // A link takes far longer than a look at the symbol tables, so what is plainly the workspace's is found first.
  const addPlainlyNeeded = async (): Promise<void> => {
    const open = project.config.libraries.length > 0 ? [] : await unresolved(project, [harness, ...units, ...support]);
    const found = await resolveInWorkspace(
      project,
      open.filter(({ isSystems }) => !isSystems),
      [harness, ...units],
      false,
    );
    units.push(...found);
    if (found.length > 0) await addPlainlyNeeded();
  };
  const attempt = (withLibraries: readonly string[]) =>
    tryLink(project, [harness, ...units, ...support], withLibraries);
  const addSources = async (): ReturnType<typeof attempt> => {
    await addPlainlyNeeded();
    const tried = await attempt(libraries);
    const found = await resolveInWorkspace(project, tried.missing, [harness, ...units], true);
    units.push(...found);
    return found.length > 0 ? addSources() : tried;
  };

  let linked = await addSources();
  for (const candidate of linked.missing.length > 0 ? await libraryCandidates(project, [harness, ...units]) : []) {
    const tried = linked.missing.length > 0 ? await attempt([...candidate, ...libraries]) : linked;
    if (tried.missing.length < linked.missing.length) [libraries, linked] = [[...candidate, ...libraries], tried];
  }

  const stubs = linked.missing.map(({ name }) => name);
  const stubNames = linked.missing.map(({ plain }) => plain);
  if (stubs.length > 0) {
    await refuseInline(project, linked.missing, harness, units);
    const reached = reachedNames([harness, ...units]);
    const lacking = await lackingGenerator(
      project,
      stubNames.filter((name) => reached.has(simpleName(name))),
    );
    if (lacking) throw lacking;
    refuseUnstubbable(linked.missing, harness, units);
    support.push(await compileOwn(project, "stubs.c", stubsSource(stubs)));
    linked = await attempt(libraries);
    if (linked.missing.length > 0) throw undefinedError(linked.missing);
  }
  return { path: linked.path, harness, units, support, libraries, stubs, stubNames };
}

function undefinedError(symbols: readonly LinkSymbol[]): BuildError {
  const names = symbols.map(({ demangled }) => demangled);
  const message = `Nothing defines ${names.slice(0, 8).join(", ")}. Add what does to sources or libraries in .faultline/config.yaml.`;
  return new BuildError(message, names.map((name) => `undefined symbol: ${name}`).join("\n"));
}

/** A library may keep the bodies of inline methods in a header of their own. A stub must not stand in for those. */
async function refuseInline(project: Project, symbols: readonly LinkSymbol[], harness: Unit, units: readonly Unit[]) {
  const { needed } = await symbolTable(project, harness);
  const isInline = ({ name, plain }: LinkSymbol) => {
    const member = escapeRegExp(plain.split("::").slice(-2).join("::"));
    const definition = new RegExp(String.raw`\binline\b[^;{}()]*\b${member}\s*\(`);
    return needed.some((other) => other.name === name) && units.some(({ source }) => definition.test(source.skeleton));
  };
  const inline = symbols.find(isInline);
  if (inline) throw new BuildError(`The harness uses ${inline.plain}. Include the header that defines it inline.`, "");
}

function reachedNames(units: readonly Unit[]): Set<string> {
  const definitions = units.flatMap(({ source }) => source.definitions);
  return new Set(reachableFrom("LLVMFuzzerTestOneInput", definitions).flatMap(({ uses }) => uses));
}

/**
 * A stub can stand in for a function that the user's code calls, and for anything that the harness cannot reach.
 * A variable would be read, and a harness's own call is its mistake.
 */
function refuseUnstubbable(symbols: readonly LinkSymbol[], harness: Unit, units: readonly Unit[]): void {
  const sources = [harness, ...units].map((unit) => unit.source);
  const definitions = sources.flatMap((source) => source.definitions);
  const reached = reachedNames([harness, ...units]);
  const usersCode = definitions.filter(({ file }) => file !== harness.file).map(({ body }) => body);
  const declarations = sources.map(({ skeleton }) => skeleton);
  const isIn = (texts: string[], pattern: string) => texts.some((text) => new RegExp(pattern).test(text));
  const isFunction = (name: string) =>
    !isIn(declarations, String.raw`\(\s*\*\s*(?:const\s+)?${name}\b`) &&
    (isIn(declarations, String.raw`\b${name}\s*\(`) ||
      (!isIn(declarations, String.raw`\b${name}\b`) && isIn(usersCode, String.raw`\b${name}\s*\(`)));
  const canBeStubbed = ({ name, plain, kind }: LinkSymbol) => {
    const word = simpleName(plain);
    if (!/^\w+$/.test(name)) return false;
    if (kind === "function" && !/^\w+$/.test(word)) return true;
    const isUsedByUser = isIn(usersCode, String.raw`\b${word}\b`);
    return !reached.has(word)
      ? kind !== "unknown" || isUsedByUser
      : isUsedByUser && (kind === "function" || (kind === "unknown" && isFunction(word)));
  };
  const refused = symbols.filter((symbol) => !canBeStubbed(symbol));
  if (refused.length > 0) throw undefinedError(refused);
}
