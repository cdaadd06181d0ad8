import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import path from "node:path";
import { type ProcessResult, type ProcessSpec, runProcess } from "../../../process/run";
import { type Clang, findClang } from "../../../process/toolchain/clang";
import type { RunContext } from "../../../run/context";
import { decodeText, MAX_TEXT_BYTES } from "../../../workspace/text";
import { isInside } from "../../../workspace/workspace";
import { type CompileEntry, readCompileDatabase } from "./compile-database";
import { type ProjectConfig, readConfig } from "./config";

const TOOL_TIMEOUT_MS = 10 * 60_000;
const MOST_KEPT_TEXTS = 3000;
const SIDE_CODE =
  /(?:^|[/_.-])(?:tests?|testing|examples?|samples?|demos?|bench\w*|\w*fuzz\w*|contrib|mocks?)(?:[/_.-]|$)/i;

/** The C code of a workspace, and the toolchain that builds it. Paths are absolute. */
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
  isConfigured: boolean;
  /** Where a harness that the user gave looks for its own includes. */
  harnessFolder: string | undefined;
  /** Builds and caches, shared between runs. */
  buildFolder: string;
  /** Files that clang cannot read as they are saved, with their text. */
  recoded: Map<string, string>;
  texts: Map<string, Promise<string>>;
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
  return {
    run,
    clang,
    config,
    file,
    files,
    ignored: everything.slice(files.length),
    headers: everything.filter((listed) => /\.(?:h|inc|inl|def|c)$/i.test(listed)),
    database: await readCompileDatabase(workspace, everything.filter(isItsDatabase)),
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

/** The workspace's `.c` files that contain any of these words. */
export async function sourcesMentioning(project: Project, names: readonly string[]): Promise<string[]> {
  const pattern = new RegExp(String.raw`\b(?:${names.map((name) => name.replace(/\W/g, "\\$&")).join("|")})\b`);
  const found: string[] = [];
  for (const file of new Set([...project.files, ...project.database.map((entry) => entry.file), project.file])) {
    project.run.signal.throwIfAborted();
    if ((file.endsWith(".c") || file === project.file) && pattern.test(await sourceText(project, file)))
      found.push(file);
  }
  return found;
}

/** True for tests, examples and the like, unless the file being fuzzed lives among them. */
export function isSideCode(project: Project, file: string): boolean {
  return SIDE_CODE.test(path.relative(path.dirname(project.file), file));
}

/** Orders files by how likely they are to belong with `near`: the library's own first, then the closest. */
export function byCloseness(project: Project, near: string, files: readonly string[]): string[] {
  const distance = (file: string) => {
    const steps = path.relative(path.dirname(near), path.dirname(file)).split(path.sep).filter(Boolean);
    const isOtherSystem = /(?:^|[/_.-])(?:win(?:32|64|dows)?|msvc|vms|os2|amiga|msdos)(?:[/_.-]|$)/i.test(
      path.relative(near, file),
    );
    return steps.length + (isSideCode(project, file) ? 100 : 0) + (isOtherSystem ? 50 : 0);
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
