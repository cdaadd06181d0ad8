import { randomUUID } from "node:crypto";
import { mkdir, readFile, rename, rm, utimes } from "node:fs/promises";
import path from "node:path";
import { writeAtomic } from "../../../workspace/stored-files";
import { CPP_STANDARDS, type Dialect, dialectOf, isHeader } from "./dialect";
import { instrumentation, type Tier } from "./engine/instrumentation";
import { preprocessOnce } from "./engine/preprocess-cache";
import { inferIncludes, statedFlags } from "./flags";
import { type Preprocessed, readPreprocessed } from "./preprocessed";
import { digestOf, type Project, runTool, sourceText } from "./project";

const AST_LIMIT = 400 * 1024 * 1024;

const UNDER_DRIVER = ["-DLLVMFuzzerTestOneInput=faultline_harness"];
const QUIET = ["-Dmain=faultline_user_main", "-Wno-everything"];
/** An undeclared function's pointer result is cut to an `int`, which would crash through no fault of the code. */
const STRICT = ["-Werror=implicit-function-declaration"];
const LENIENT = ["-D_GNU_SOURCE"];
/** An index past the end of a vector or a string often stays inside its block, where only this shows it. */
const CHECKED_CONTAINERS = ["-D_GLIBCXX_ASSERTIONS"];

/** A failure of the compiler or the linker. The message says what to do about it. */
export class BuildError extends Error {
  constructor(
    message: string,
    readonly log: string,
  ) {
    super(message);
  }
}

/** A compiled source file. */
export interface Unit {
  file: string;
  dialect: Dialect;
  flags: string[];
  externalHeaders: string[];
  source: Preprocessed;
  /** The path of its object file, which for a header is empty of code. */
  object: string;
}

export function compileError(project: Project, output: string): BuildError {
  const log = output
    .replaceAll(project.run.workspace.root + path.sep, "")
    .replace(/\S*\.faultline\/build\/harnesses\/\w+\//g, "");
  const error = /^.*\berror: .*$/m.exec(log)?.[0] ?? "The compiler failed.";
  const header = /'(.+)' file not found/.exec(error)?.[1];
  if (!header)
    return new BuildError(
      `${error}. If the code needs a macro or a folder, set defines or includes in .faultline/config.yaml.`,
      log,
    );
  const isGenerated =
    project.files.some((file) => path.basename(file).startsWith(`${path.basename(header)}.`)) || /config/.test(header);
  const fix = isGenerated
    ? "Run the project's configure step (cmake -B build, or ./configure) to generate it"
    : "Install what provides it";
  return new BuildError(`${error}. ${fix}, or add its folder to includes in .faultline/config.yaml.`, log);
}

/** The names, without folders, of the headers that a build did not find. */
export function missingHeaders({ log }: BuildError): string[] {
  return [...log.matchAll(/'(.+)' file not found/g)].map(([, header = ""]) => path.basename(header));
}

/** Shows clang a UTF-8 copy in place of each file that is saved as UTF-16, under the file's own name. */
async function overlayFlags({ recoded, buildFolder }: Project): Promise<string[]> {
  if (recoded.size === 0) return [];
  const roots = [];
  for (const [file, text] of recoded) {
    const copy = path.join(buildFolder, "recoded", digestOf(text));
    await writeAtomic(copy, text);
    roots.push({ type: "file", name: file, "external-contents": copy });
  }
  const overlay = JSON.stringify({ version: 0, "use-external-names": false, roots });
  const file = path.join(buildFolder, "recoded", `${digestOf(overlay)}.json`);
  await writeAtomic(file, overlay);
  return ["-ivfsoverlay", file];
}

export async function scratchFile({ run }: Project, extension: string): Promise<string> {
  await mkdir(run.dir, { recursive: true });
  return path.join(run.dir, randomUUID() + extension);
}

/** True if the build folder has this file. It is then marked as used, since the least recently used are evicted. */
export function isCached(file: string): Promise<boolean> {
  return utimes(file, new Date(), new Date()).then(
    () => true,
    () => false,
  );
}

/** Compiles a file, unless the same content and headers were compiled so before. `expanded` is its preprocessed text. */
export async function buildObject(
  project: Project,
  { file, flags }: Pick<Unit, "file" | "flags">,
  tier: Tier,
): Promise<{ object: string; expanded: string }> {
  const all = [...instrumentation(tier, flags), ...flags];
  const overlay = await overlayFlags(project);
  const clang = async (args: string[], extension: string): Promise<string> => {
    const output = await scratchFile(project, extension);
    const result = await runTool(project, project.clang.clang, [...overlay, ...all, ...args, file, "-o", output]);
    if (result.exitCode !== 0) throw compileError(project, result.stderr);
    return output;
  };

  const { clang: compiler, version } = project.clang;
  // The tiers differ in predefined macros, so each has its own text.
  const expanded = await preprocessOnce(project, [compiler, version, ...overlay, ...all, file], async () => {
    const preprocessed = await clang(["-E"], ".i");
    return readFile(preprocessed, "latin1").finally(() => rm(preprocessed));
  });
  const digest = digestOf(compiler, version, ...all, await sourceText(project, file), expanded);
  const object = path.join(project.buildFolder, "objects", `${digest}.o`);
  if (await isCached(object)) return { object, expanded };
  if (isHeader(file)) {
    // Its code is compiled as part of the harness that includes it.
    await clang(["-fsyntax-only"], ".o");
    await writeAtomic(object, "");
  } else {
    const compiled = await clang([...UNDER_DRIVER, "-c"], ".o");
    await mkdir(path.dirname(object), { recursive: true });
    await rename(compiled, object);
  }
  return { object, expanded };
}

/** The sets of flags to try in turn, on top of the stated ones. */
function variantsOf(dialect: Dialect, stated: readonly string[]): string[][] {
  if (dialect === "c") return [STRICT, LENIENT];
  const standards = stated.some((flag) => flag.startsWith("-std=")) ? [[]] : CPP_STANDARDS.map((flag) => [flag]);
  return standards.map((standard) => [...standard, ...CHECKED_CONTAINERS]);
}

/** Finds the flags for a file and compiles it. `like` is the file whose stated flags it takes. */
export async function compile(
  project: Project,
  file: string,
  like = file,
  extra: readonly string[] = [],
): Promise<Unit> {
  const dialect = await dialectOf(project, file);
  const stated = [...statedFlags(project, like, dialect), ...extra];
  const includes = await inferIncludes(project, file, await sourceText(project, file), stated);
  const failures: BuildError[] = [];
  for (const variant of variantsOf(dialect, stated)) {
    const flags = ["-x", dialect, ...QUIET, ...stated, ...includes.flags, ...variant];
    try {
      const { object, expanded } = await buildObject(project, { file, flags }, "exact");
      const source = readPreprocessed(expanded, project.run.workspace.root, dialect);
      return { file, dialect, flags, object, source, externalHeaders: includes.external };
    } catch (error) {
      if (!(error instanceof BuildError)) throw error;
      failures.push(error);
      if (error.log.includes("file not found")) break;
    }
  }
  // In C the later flags only forgive more. In C++ an older standard adds errors of its own.
  throw dialect === "c" ? failures.at(-1) : failures[0];
}

/** Every symbol in the units' objects, with the letter that `nm` gives its type. */
export async function symbolsOf(project: Project, units: readonly Unit[]): Promise<{ name: string; type: string }[]> {
  const objects = units.map(({ object }) => object);
  const { stdout } = await runTool(project, project.clang.nm, objects, { outputLimit: AST_LIMIT });
  return [...stdout.matchAll(/ (\w) (\S+)$/gm)].map(([, type = "", name = ""]) => ({
    type,
    name: process.platform === "darwin" ? name.slice(1) : name,
  }));
}
