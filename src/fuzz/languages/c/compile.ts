import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readFile, rename, rm } from "node:fs/promises";
import path from "node:path";
import { writeAtomic } from "../../../workspace/stored-files";
import { type Declarations, readDeclarations } from "./declarations";
import { includeFolders, inferIncludes, statedFlags } from "./flags";
import { type Preprocessed, readPreprocessed } from "./preprocessed";
import { digestOf, type Project, runTool, sourceText } from "./project";

const AST_LIMIT = 400 * 1024 * 1024;

/** Without optimisation a build takes a seventh of the time, and no faulty access is removed as dead code. */
export const SANITIZE = ["-g", "-O0", "-fsanitize=fuzzer-no-link,address", "-fno-omit-frame-pointer"];
const MEASURE = ["-fprofile-instr-generate", "-fcoverage-mapping"];
/** The driver's own `exit` ends one input instead of the whole fuzzer. */
const UNDER_DRIVER = ["-Dexit=faultline_exit", "-DLLVMFuzzerTestOneInput=faultline_harness"];
const DIALECT = ["-x", "c", "-Dmain=faultline_user_main", "-Wno-everything"];
/** An undeclared function's pointer result is cut to an `int`, which would crash through no fault of the code. */
const STRICT = ["-Werror=implicit-function-declaration"];
const LENIENT = ["-D_GNU_SOURCE"];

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
  flags: string[];
  externalHeaders: string[];
  source: Preprocessed;
  /** The path of its object file. */
  object: string;
}

function compileError(project: Project, output: string): BuildError {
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

async function scratchFile({ run }: Project, extension: string): Promise<string> {
  await mkdir(run.dir, { recursive: true });
  return path.join(run.dir, randomUUID() + extension);
}

async function compileWith(project: Project, file: string, flags: string[]): Promise<Omit<Unit, "externalHeaders">> {
  const instrument = [...SANITIZE, ...MEASURE, "-fcommon"];
  const overlay = await overlayFlags(project);
  const clang = async (args: string[], extension: string): Promise<string> => {
    const output = await scratchFile(project, extension);
    const result = await runTool(project, project.clang.clang, [
      ...overlay,
      ...instrument,
      ...flags,
      ...args,
      file,
      "-o",
      output,
    ]);
    if (result.exitCode !== 0) throw compileError(project, result.stderr);
    return output;
  };

  const preprocessed = await clang(["-E"], ".i");
  const expanded = await readFile(preprocessed, "latin1");
  await rm(preprocessed);
  const { clang: compiler, version } = project.clang;
  const digest = digestOf(compiler, version, ...instrument, ...flags, await sourceText(project, file), expanded);
  const object = path.join(project.buildFolder, "objects", `${digest}.o`);
  if (!existsSync(object)) {
    const compiled = await clang([...UNDER_DRIVER, "-c"], ".o");
    await mkdir(path.dirname(object), { recursive: true });
    await rename(compiled, object);
  }
  return { file, flags, object, source: readPreprocessed(expanded, project.run.workspace.root) };
}

/**
 * Finds the flags for a file and compiles it, unless the same content and headers were compiled so before.
 * `like` is the file whose stated flags it takes.
 */
export async function compile(
  project: Project,
  file: string,
  like = file,
  extra: readonly string[] = [],
): Promise<Unit> {
  const stated = [...statedFlags(project, like), ...extra];
  const includes = await inferIncludes(project, file, await sourceText(project, file), includeFolders(stated));
  const flags = [...DIALECT, ...stated, ...includes.flags];
  const unit = await compileWith(project, file, [...flags, ...STRICT]).catch((error: unknown) => {
    if (error instanceof BuildError) return compileWith(project, file, [...flags, ...LENIENT]);
    throw error;
  });
  return { ...unit, externalHeaders: includes.external };
}

/** Asks clang for the types of everything that a unit declares. */
export async function declarationsOf(project: Project, unit: Unit): Promise<Declarations> {
  const skeleton = await scratchFile(project, ".i");
  await writeAtomic(skeleton, Buffer.from(unit.source.skeleton, "latin1"));
  const dialect = unit.flags.filter((flag) => /^-(?:std=|f|m)/.test(flag));
  // Emptied bodies make errors of their own, and the tree is printed all the same.
  const args = [...dialect, "-w", "-ferror-limit=0", "-fsyntax-only", "-Xclang", "-ast-dump=json", skeleton];
  const result = await runTool(project, project.clang.clang, args, { outputLimit: AST_LIMIT });
  await rm(skeleton);
  if (!result.stdout || result.truncated) throw compileError(project, result.stderr);
  return readDeclarations(result.stdout, unit.source);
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

/** The symbols that a unit defines for others. */
export async function definedSymbols(project: Project, unit: Unit): Promise<Set<string>> {
  const symbols = await symbolsOf(project, [unit]);
  return new Set(symbols.filter(({ type }) => /[A-TV-Z]/.test(type)).map(({ name }) => name));
}
