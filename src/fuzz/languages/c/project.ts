import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import path from "node:path";
import { type ProcessResult, type ProcessSpec, runProcess } from "../../../process/run";
import { type Clang, findClang } from "../../../process/toolchain/clang";
import type { RunContext } from "../../../run/context";
import { decodeText, MAX_TEXT_BYTES } from "../../../workspace/text";
import { isInside } from "../../../workspace/workspace";
import { type CMakeDefinitions, readCMakeDefinitions } from "./cmake-definitions";
import { type CompileEntry, readCompileDatabase } from "./compile-database";
import { type ProjectConfig, readConfig } from "./config";

const TOOL_TIMEOUT_MS = 10 * 60_000;
const MOST_KEPT_TEXTS = 3000;
const OTHER_SYSTEM =
  /(?:^|[/_.-])(?:win(?:32|64|ce|dows)?|msvc\w*|vc(?:net|\d+)|vs\d+|visual ?(?:studio|c)\w*|xcode|mingw\w*|borland|watcom|vms|os2|os400|amiga|msdos)(?:[/_.-]|$)/i;
const SIDE_CODE =
  /(?:^|[/_.-])(?:tests?|testing|examples?|samples?|demos?|bench\w*|\w*fuzz\w*|contrib|mocks?)(?:[/_.-]|$)/i;
const BUILD_FILE =
  /^(?:(?:GNU)?makefile(?:\.\w+)?|CMakeLists\.txt|meson\.build|configure\.ac|BUILD(?:\.bazel)?|.*\.mk)$/i;

/** The C and C++ code of a workspace, and the toolchain that builds it. Paths are absolute. */
export interface Project {
  run: RunContext;
  clang: Clang;
  config: ProjectConfig;
  /** The file that the user named. */
  file: string;
  /** Every file that is not ignored. */
  files: string[];
  /** Ignore rules often cover templates and scripts that a configure step needs. */
  ignored: string[];
  /** Ignored and generated ones too. A configure step adds to these and to `database`. */
  headers: string[];
  database: CompileEntry[];
  /** From the `CMakeLists.txt` in each folder above the file. They count where there is no database. */
  definitions: (CMakeDefinitions & { folder: string })[];
  isConfigured: boolean;
  /** Where a harness that the user gave looks for its own includes. */
  harnessFolder: string | undefined;
  /** Builds and caches, shared between runs. */
  buildFolder: string;
  /** Files that clang cannot read as they are saved, with their text. */
  recoded: Map<string, string>;
  texts: Map<string, Promise<string>>;
}

async function definitionsIn(list: string): Promise<Project["definitions"]> {
  const text = decodeText(await readFile(list).catch(() => Buffer.alloc(0))) ?? "";
  return readCMakeDefinitions(text).map((definitions) => ({ ...definitions, folder: path.dirname(list) }));
}

export async function openProject(run: RunContext, file: string, harnessFolder: string | undefined): Promise<Project> {
  const { workspace } = run;
  const absolute = (files: string[]) => files.map((listed) => path.resolve(workspace.root, listed));
  const [clang, config, files, withIgnored] = await Promise.all([
    findClang(),
    readConfig(workspace),
    workspace.listFiles().then(absolute),
    // Ignored folders can be too large to list, and then the build goes without them.
    workspace.listFiles({ includeIgnored: true }).then(absolute, () => []),
  ]);
  const everything = [...new Set([...files, ...withIgnored])];
  // A database lies in its project's root or in a build folder just under it, such as `build/debug`.
  const isItsDatabase = (listed: string) =>
    path.basename(listed) === "compile_commands.json" && isInside(path.resolve(listed, "../../.."), file);
  const lists = files.filter(
    (listed) => path.basename(listed) === "CMakeLists.txt" && isInside(path.dirname(listed), file),
  );
  return {
    run,
    clang,
    config,
    file,
    files,
    ignored: everything.slice(files.length),
    headers: everything.filter((listed) =>
      /\.(?:h|hh|hpp|hxx|h\+\+|ipp|tpp|tcc|inc|inl|def|c|cc|cpp|cxx)$/i.test(listed),
    ),
    database: await readCompileDatabase(workspace, everything.filter(isItsDatabase)),
    definitions: (await Promise.all(lists.map(definitionsIn))).flat(),
    isConfigured: false,
    harnessFolder,
    buildFolder: workspace.statePath("build"),
    recoded: new Map(),
    texts: new Map(),
  };
}

/** A source file's text as it is on disk. Empty if it cannot be read, which the compiler will report better. */
export function sourceText(project: Project, file: string): Promise<string> {
  const read = async (): Promise<string> => {
    const bytes = await readFile(file).catch(() => Buffer.alloc(0));
    const text = (bytes.length <= MAX_TEXT_BYTES && decodeText(bytes)) || "";
    if (text && bytes.subarray(0, 64).includes(0)) project.recoded.set(file, text);
    return text;
  };
  const text = project.texts.get(file) ?? read();
  if (project.texts.size < MOST_KEPT_TEXTS) project.texts.set(file, text);
  return text;
}

export function isBuildFile(file: string): boolean {
  return BUILD_FILE.test(path.basename(file));
}

/** True for tests, examples and the like, unless the file being fuzzed lives among them. */
export function isSideCode(project: Project, file: string): boolean {
  return SIDE_CODE.test(path.relative(path.dirname(project.file), file));
}

/** True if the way from `near` to a file leads through the name of another system, or of another compiler's project. */
export function isForOtherSystem(near: string, file: string): boolean {
  return OTHER_SYSTEM.test(path.relative(near, file));
}

/** Orders files by how likely they are to belong with `near`: the library's own first, then the closest. */
export function byCloseness(project: Project, near: string, files: readonly string[]): string[] {
  const distance = (file: string) => {
    const steps = path.relative(path.dirname(near), path.dirname(file)).split(path.sep).filter(Boolean);
    return steps.length + (isSideCode(project, file) ? 100 : 0) + (isForOtherSystem(near, file) ? 50 : 0);
  };
  return files.toSorted((a, b) => distance(a) - distance(b));
}

/** True for the user's code, as opposed to the harness, the sanitizer and the system's libraries. */
export function isUserCode(project: Project, file: string): boolean {
  if (!path.isAbsolute(file) || isInside(project.run.workspace.statePath(), file)) return false;
  return project.run.workspace.contains(file) || isInside(path.dirname(project.file), file);
}

export function digestOf(...parts: readonly (string | Uint8Array)[]): string {
  const hash = createHash("sha256");
  for (const part of parts) hash.update(part).update("\0");
  return hash.digest("hex").slice(0, 24);
}

/** Runs a build tool in the sandbox. Its messages are in English, since they are parsed. */
export function runTool(
  project: Project,
  command: string,
  args: readonly string[],
  more: Partial<ProcessSpec> = {},
): Promise<ProcessResult> {
  const { run } = project;
  return runProcess({
    command,
    args,
    cwd: run.workspace.root,
    timeoutMs: TOOL_TIMEOUT_MS,
    signal: run.signal,
    reads: [...run.workspace.roots, path.dirname(project.file), ...project.clang.reads],
    writes: [project.buildFolder, run.dir],
    sandbox: run.sandbox,
    ...more,
    env: { LC_ALL: "C", ...more.env },
  });
}
