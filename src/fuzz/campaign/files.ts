import { existsSync, statSync } from "node:fs";
import { posix } from "node:path";
import { isInHiddenFolder } from "../../code/file-roles";
import { languageOf as indexedLanguageOf } from "../../code/languages";
import type { Changes } from "../../run/campaign/changes";
import { showLeftOut } from "../../run/campaign/display";
import { ownFiles } from "../../run/campaign/own-code";
import type { RunContext } from "../../run/context";
import { isInside, type Workspace } from "../../workspace/workspace";
import { languageOf } from "../languages";
import type { SurveyedFile } from "./survey";

const MARKED_LINES = 20;
const GENERATED_NAME = /(?:^|[/_.-])(?:generated|autogen|pb2?|min|bundle|tab|yy)[/.]|\.d\.[cm]?ts$/i;
const GENERATED_MARK =
  /do not (?:edit|modify)|@generated|(?:auto-?|automatically |code )generated|made by GNU Bison|generated (?:by|from|automatically)\b/i;
const TOOLING_NAME = /(?:^|\/)(?:setup|conftest|noxfile)\.py$|\.config\.[cm]?[jt]s$|(?:^|\/)(?:gulp|grunt)file\./i;
const HARNESS_MARK =
  /\bLLVMFuzzerTestOneInput\b|\batheris\.Setup\b|\bexports\.fuzz\b|\bexport (?:async )?function fuzz\b/;
const HEADER = /\.(?:h|hh|hpp|hxx)$/i;
const C_SOURCE = /\.c(?:c|pp|xx)?$/i;
/** Tables and code that a source file includes. */
const FRAGMENT = /\.(?:inc|def|tbl|tpp|txx|ixx)$/i;
/** A scripting language with less of the lines than this serves the project, unless it has a package. */
const LEAST_SHARE = 0.1;

function isFuzzable(file: string): boolean {
  try {
    return Boolean(indexedLanguageOf(file) && languageOf(file));
  } catch {
    return false;
  }
}

/** Whether a change to a file can change what a target does. The harnesses that the last run left are no change. */
export function bearsOnFuzzing(file: string): boolean {
  return !isInHiddenFolder(file) && (isFuzzable(file) || FRAGMENT.test(file));
}

export function isFolder({ workspace }: RunContext, file: string): boolean {
  return statSync(workspace.existing(file)).isDirectory();
}

/** Whether a file is generated, a harness, or part of the project's tooling. */
function isNoTarget(file: string, text: string): boolean {
  const top = text.split("\n", MARKED_LINES).join("\n");
  return GENERATED_NAME.test(file) || TOOLING_NAME.test(file) || GENERATED_MARK.test(top) || HARNESS_MARK.test(text);
}

function isLooseScript(workspace: Workspace, file: string): boolean {
  const has = (folder: string, name: string) => existsSync(workspace.absolute(posix.join(folder, name)));
  if (/\.py$/i.test(file)) return !has(posix.dirname(file), "__init__.py");
  const folders = file.split("/").map((_, at, parts) => parts.slice(0, at).join("/"));
  return /\.[cm]?[jt]sx?$/i.test(file) && !folders.some((folder) => has(folder, "package.json"));
}

/** Takes out of scope such files as the Python that sets a C library's version. */
function setScriptsAside(workspace: Workspace, files: ReadonlyMap<string, SurveyedFile>): void {
  const own = [...files].filter(([, { isInScope }]) => isInScope);
  const sizes = new Map<unknown, number>();
  for (const [file, { lines }] of own) sizes.set(languageOf(file), (sizes.get(languageOf(file)) ?? 0) + lines.length);
  const least = LEAST_SHARE * [...sizes.values()].reduce((sum, size) => sum + size, 0);
  for (const [file, surveyed] of own)
    if ((sizes.get(languageOf(file)) ?? 0) < least && isLooseScript(workspace, file)) surveyed.isInScope = false;
}

/** The sources that define what a header declares, each with just those functions in scope. */
async function definersOf({ workspace, signal }: RunContext, header: string): Promise<[string, SurveyedFile][]> {
  const code = (await workspace.readText(header)).replace(/\/\*[\s\S]*?\*\/|\/\/.*/g, " ");
  // What stands before a prototype's name is a type, and before a call's it is not.
  const prototypes = code.matchAll(/(?<=[\w*&>)]\s*)(?<!\b(?:return|else)\s*)\b\w+(?=\s*\([^{};]*;)/g);
  const only = new Set([...prototypes].map(([name]) => name));
  const sources = (await workspace.listFiles({ signal })).filter((file) => C_SOURCE.test(file));
  const found: [string, SurveyedFile][] = [];
  for (const file of only.size > 0 ? await ownFiles(workspace, homeOf(header), sources) : []) {
    signal.throwIfAborted();
    const text = await workspace.readText(file).catch(() => "");
    if (!isNoTarget(file, text) && text.match(/\w+/g)?.some((word) => only.has(word)))
      found.push([file, { lines: text.split("\n"), isInScope: true, only, changes: [] }]);
  }
  return found;
}

/** The folder of the library that a header belongs to. */
function homeOf(header: string): string {
  return posix.dirname(header.replace(/(?<=^|\/)(?:inc|include|headers?)\/.*/, "_"));
}

/** The files that targets may come from, and those that have changed. A file that the user named is never left out. */
export async function readFiles(run: RunContext, scope: string, changes: Changes) {
  const { workspace, signal } = run;
  const listed = isFolder(run, scope) && (await workspace.listFiles({ signal })).filter(isFuzzable);
  const own = new Set(listed ? await ownFiles(workspace, scope, listed) : [scope]);
  const files = new Map<string, SurveyedFile>();
  const unread: string[] = [];
  for (const file of new Set([...own, ...changes.keys()])) {
    signal.throwIfAborted();
    const text = await workspace.readText(file).catch(() => undefined);
    const isInScope = own.has(file) && (!listed || !isNoTarget(posix.relative(scope, file), text ?? ""));
    if (text !== undefined) files.set(file, { lines: text.split("\n"), isInScope, changes: changes.get(file) ?? [] });
    else if (isInScope) unread.push(file);
  }
  if (!listed && changes.size === 0 && HEADER.test(scope) && !scope.startsWith("../"))
    for (const [file, surveyed] of await definersOf(run, scope)) files.set(file, surveyed);
  if (listed) {
    setScriptsAside(workspace, files);
    const kept = new Set([...listed.filter((file) => files.get(file)?.isInScope), ...unread]);
    const wanted = listed.filter((file) => isInside(scope, file) && (changes.size === 0 || changes.has(file)));
    showLeftOut(
      run.stream,
      wanted.filter((file) => !kept.has(file)),
      [...kept],
    );
  }
  return { files, unread };
}
