import { type Dirent, existsSync, readFileSync } from "node:fs";
import { readdir, realpath, stat } from "node:fs/promises";
import path from "node:path";
import ignore, { type Ignore } from "ignore";
import { UserError } from "../protocol/errors";
import { decodeText } from "./text";

const MAX_FILES = 300_000;
const IGNORE_FILES = [".gitignore", ".ignore"];
// `.pc` is where quilt keeps a copy of each file from before each patch.
const NEVER_LISTED = new Set([
  ".git",
  ".hg",
  ".svn",
  ".pc",
  ".faultline",
  "node_modules",
  ".venv",
  "__pycache__",
  ".pytest_cache",
]);

/** The rules of some files in gitignore's syntax. Files that are missing have none. */
export function readIgnoreRules(files: readonly string[], { ignorecase }: { ignorecase: boolean }): Ignore {
  const rules = ignore({ allowRelativePaths: true, ignorecase });
  for (const file of files.filter((candidate) => existsSync(candidate)))
    rules.add(decodeText(readFileSync(file)) ?? "");
  return rules;
}

export function toPosix(relative: string): string {
  return relative.split(path.sep).join("/");
}

interface Scope {
  folder: string;
  rules: Ignore;
}

/** As in git, the nearest ignore file with a rule for the path decides. */
function isIgnored(scopes: readonly Scope[], file: string, isFolder: boolean): boolean {
  for (const { folder, rules } of scopes.toReversed()) {
    const { ignored, unignored } = rules.test(toPosix(path.relative(folder, file)) + (isFolder ? "/" : ""));
    if (ignored || unignored) return ignored;
  }
  return false;
}

async function linkedFile(link: string): Promise<string | undefined> {
  try {
    return (await stat(link)).isFile() ? await realpath(link) : undefined;
  } catch {
    return undefined;
  }
}

export interface ListingOptions {
  /** Also list what `.gitignore` and `.ignore` files leave out, such as generated headers. */
  includeIgnored?: boolean;
  signal?: AbortSignal | undefined;
  /** Told of each folder, link and file of rules before it is read. While none of them changes, nor does the list. */
  consulted?(absolute: string): void;
}

/** Absolute paths of the files under `root`. Links to folders are not followed; links to files are if `mayFollow`. */
export async function listFolder(
  root: string,
  mayFollow: (target: string) => boolean,
  { includeIgnored, signal, consulted }: ListingOptions,
): Promise<string[]> {
  const files: string[] = [];
  const visit = async (folder: string, outer: readonly Scope[]): Promise<void> => {
    signal?.throwIfAborted();
    consulted?.(folder);
    const entries: Dirent[] = await readdir(folder, { withFileTypes: true }).catch(() => []);
    const ruleFiles = entries.filter((entry) => !includeIgnored && entry.isFile() && IGNORE_FILES.includes(entry.name));
    const rulePaths = ruleFiles.map((entry) => path.join(folder, entry.name));
    for (const file of rulePaths) consulted?.(file);
    // Case counts: `*.s` is compiler output, and `start.S` is source.
    const scopes = rulePaths.length
      ? [...outer, { folder, rules: readIgnoreRules(rulePaths, { ignorecase: false }) }]
      : outer;
    for (const entry of entries) {
      const file = path.join(folder, entry.name);
      if (NEVER_LISTED.has(entry.name) || isIgnored(scopes, file, entry.isDirectory())) continue;
      if (entry.isDirectory()) await visit(file, scopes);
      else if (entry.isFile()) files.push(file);
      else if (entry.isSymbolicLink()) {
        consulted?.(file);
        const target = await linkedFile(file);
        if (target && mayFollow(target)) files.push(file);
      }
      if (files.length > MAX_FILES) {
        throw new UserError(
          `${root} holds over ${MAX_FILES} files. Open a smaller folder, or list some in .gitignore.`,
        );
      }
    }
  };
  await visit(root, []);
  return files;
}
