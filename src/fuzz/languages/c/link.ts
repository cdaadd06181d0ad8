import { availableParallelism } from "node:os";
import path from "node:path";
import which from "which";
import { writeAtomic } from "../../../workspace/stored-files";
import { BuildError, compile, definedSymbols, type Unit } from "./compile";
import { maskCode, outline } from "./outline";
import { byCloseness, digestOf, isSideCode, type Project, runTool, sourcesMentioning, sourceText } from "./project";
import { template } from "./templates";

const BASE_LIBRARIES = ["-lm", "-lpthread"];
const MOST_CANDIDATES = 4;
const MOST_SIBLINGS = 60;
/** As GNU ld, lld and Apple's linker word it. */
const UNDEFINED =
  /undefined reference to [`'"]([\w$.]+)'|undefined symbol: _?([\w$.]+)|^\s+"_([\w$.]+)", referenced from/gm;

/** A linked fuzzer and what went into it. */
export interface Executable {
  path: string;
  harness: Unit;
  /** The user's sources. */
  units: Unit[];
  libraries: string[];
  stubs: string[];
}

/** Puts generated C in the build folder, under a name that its content decides, so that its object is cached. */
export async function storeSource(project: Project, name: string, source: string): Promise<string> {
  const support = template("faultline.h");
  const file = path.join(project.buildFolder, "harnesses", digestOf(source, support), name);
  await writeAtomic(path.join(path.dirname(file), "faultline.h"), support);
  await writeAtomic(file, source);
  return file;
}

export function stubsSource(stubs: readonly string[]): string {
  return template("stubs.c", { stubs: stubs.map((name) => `STUB(${name})`).join("\n") });
}

async function compileOwn(project: Project, name: string, source: string): Promise<Unit> {
  const bare = { ...project, database: [], config: { ...project.config, includes: [], defines: [] } };
  return compile(bare, await storeSource(project, name, source));
}

/** Compiles files on all cores. A file that fails gives its error in place of an object. */
async function compileAll(project: Project, files: readonly string[]): Promise<Map<string, Unit | BuildError>> {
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

/** For each symbol, the sources that look as if they define it, likeliest first. */
async function findDefiners(project: Project, symbols: readonly string[]): Promise<Map<string, string[]>> {
  const definers = new Map(symbols.map((symbol): [string, string[]] => [symbol, []]));
  for (const file of byCloseness(project, project.file, await sourcesMentioning(project, symbols))) {
    const text = await sourceText(project, file);
    const definitions = outline(text).filter(({ header }) => !/\bstatic\b/.test(header));
    const variables = maskCode(text).matchAll(
      /^(?!extern\b|static\b|typedef\b|return\b)\w[^;(){}=\n]*?(?:\(\s*\*\s*)?\b(\w+)\s*(?:\[[^\n;]*\]\s*|\)\s*\([^;{]*\)\s*)?[=;,]/gm,
    );
    for (const name of new Set([
      ...definitions.map(({ name }) => name),
      ...[...variables].map((match) => match[1] ?? ""),
    ])) {
      definers.get(name)?.push(file);
    }
  }
  return definers;
}

/** The units that define some of the symbols. Only the compiler's word counts; the text just says where to look. */
async function resolveInWorkspace(
  project: Project,
  symbols: readonly string[],
  linked: readonly Unit[],
): Promise<Unit[]> {
  const used = new Set(linked.flatMap((unit) => [unit.file, ...unit.source.definitions.map(({ file }) => file)]));
  const definers = await findDefiners(project, symbols);
  const candidates = (symbol: string) => (definers.get(symbol) ?? []).filter((file) => !used.has(file));
  const found: Unit[] = [];
  let missing = symbols;
  const failures = new Map<string, BuildError>();

  const attempt = async (files: readonly string[]) => {
    const results = await compileAll(project, [...new Set(files)]);
    for (const file of new Set(files)) {
      const result = results.get(file);
      if (result instanceof BuildError) failures.set(file, result);
      if (!result || result instanceof BuildError) continue;
      const defined = await definedSymbols(project, result);
      if (missing.some((symbol) => defined.has(symbol))) found.push(result);
      missing = missing.filter((symbol) => !defined.has(symbol));
    }
  };
  for (let rank = 0; rank < MOST_CANDIDATES; rank++)
    await attempt(missing.flatMap((symbol) => candidates(symbol)[rank] ?? []));
  if (found.length > 0) return found;

  const broken = symbols.flatMap(candidates).find((file) => failures.has(file) && !isSideCode(project, file));
  if (broken) throw failures.get(broken);
  // A macro may build a definition's name, and then no search of the text finds it.
  const siblings = project.files.filter(
    (file) =>
      file.endsWith(".c") &&
      path.dirname(file) === path.dirname(project.file) &&
      !used.has(file) &&
      !isSideCode(project, file),
  );
  if (siblings.length <= MOST_SIBLINGS) await attempt(siblings);
  return found;
}

/** Linker flags that might provide an installed header, by pkg-config and then by the header's own name. */
async function libraryCandidates(project: Project, units: readonly Unit[]): Promise<string[][]> {
  const headers = new Set(units.flatMap((unit) => unit.externalHeaders));
  const names = new Set(
    [...headers]
      .map((header) => (header.split("/")[0] ?? "").replace(/\.h$/, ""))
      .filter((name) => /^\w[\w+-]*$/.test(name)),
  );
  const hasPkgConfig = await which("pkg-config", { nothrow: true });
  const candidates: string[][] = [];
  for (const name of names) {
    for (const module of hasPkgConfig ? [name, `lib${name}`] : []) {
      const { exitCode, stdout } = await runTool(project, "pkg-config", ["--libs", module]);
      if (exitCode === 0) candidates.push(stdout.trim().split(/\s+/).filter(Boolean));
    }
    const library = `lib${name.replace(/^lib|lib$/, "")}.${process.platform === "darwin" ? "dylib" : "so"}`;
    const { stdout } = await runTool(project, project.clang.clang, [`-print-file-name=${library}`]);
    if (path.isAbsolute(stdout.trim())) candidates.push([`-l${name.replace(/^lib|lib$/, "")}`]);
  }
  return candidates;
}

function configuredLibraries({ config, run }: Project): string[] {
  return config.libraries.map((name) =>
    /\/|\.(?:a|so|dylib)$/.test(name) ? run.workspace.absolute(name) : `-l${name.replace(/^-l/, "")}`,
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
  const own = [await compileOwn(project, "driver.c", template("driver.c"))];
  const output = path.join(project.run.dir, `fuzzer-${digestOf(harness.object)}`);
  let libraries = [...configuredLibraries(project), ...BASE_LIBRARIES];

  const attempt = async (withLibraries: readonly string[]): Promise<string[]> => {
    const inputs = [harness, ...units, ...own].map(({ object }) => object);
    const args = [
      "-fsanitize=fuzzer,address",
      "-fprofile-instr-generate",
      ...project.clang.linkFlags,
      ...inputs,
      ...withLibraries,
    ];
    const { exitCode, stderr } = await runTool(project, project.clang.clang, [...args, "-o", output]);
    const symbols = new Set([...stderr.matchAll(UNDEFINED)].map((match) => match[1] ?? match[2] ?? match[3] ?? ""));
    if (exitCode === 0 || symbols.size > 0) return [...symbols];
    const error =
      /(?:multiple definition|duplicate symbol|cannot find|unable to find|library not found).*/.exec(stderr)?.[0] ??
      "see the log";
    throw new BuildError(
      `The link failed: ${error.replace(/;.*/, "")}. Check sources and libraries in .faultline/config.yaml.`,
      stderr,
    );
  };

  let missing = await attempt(libraries);
  while (missing.length > 0) {
    const found = await resolveInWorkspace(project, missing, [harness, ...units]);
    if (found.length === 0) break;
    units.push(...found);
    missing = await attempt(libraries);
  }
  for (const candidate of missing.length > 0 ? await libraryCandidates(project, [harness, ...units]) : []) {
    const left = missing.length > 0 ? await attempt([...candidate, ...libraries]) : missing;
    if (left.length < missing.length) [libraries, missing] = [[...candidate, ...libraries], left];
  }

  const stubs = missing;
  if (stubs.length > 0) {
    refuseUnstubbable(stubs, harness, units);
    own.push(await compileOwn(project, "stubs.c", stubsSource(stubs)));
    missing = await attempt(libraries);
    if (missing.length > 0) throw undefinedError(missing);
  }
  return { path: output, harness, units, libraries, stubs };
}

function undefinedError(symbols: readonly string[]): BuildError {
  const message = `Nothing defines ${symbols.slice(0, 8).join(", ")}. Add what does to sources or libraries in .faultline/config.yaml.`;
  return new BuildError(message, symbols.map((symbol) => `undefined symbol: ${symbol}`).join("\n"));
}

/** A stub can stand in for a function that the user's code calls. A variable would be read, and a harness's own call is its mistake. */
function refuseUnstubbable(symbols: readonly string[], harness: Unit, units: readonly Unit[]): void {
  const sources = [harness, ...units].map((unit) => unit.source);
  const usersCode = sources.flatMap(({ definitions }) =>
    definitions.filter(({ file }) => file !== harness.file).map(({ body }) => body),
  );
  const declarations = sources.map(({ skeleton }) => skeleton);
  const isIn = (texts: string[], pattern: string) => texts.some((text) => new RegExp(pattern).test(text));
  const isFunction = (name: string) =>
    !isIn(declarations, String.raw`\(\s*\*\s*(?:const\s+)?${name}\b`) &&
    (isIn(declarations, String.raw`\b${name}\s*\(`) ||
      (!isIn(declarations, String.raw`\b${name}\b`) && isIn(usersCode, String.raw`\b${name}\s*\(`)));
  const refused = symbols.filter(
    (name) => !/^\w+$/.test(name) || !isFunction(name) || !isIn(usersCode, String.raw`\b${name}\b`),
  );
  if (refused.length > 0) throw undefinedError(refused);
}
