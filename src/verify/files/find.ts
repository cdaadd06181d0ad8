import { readFile } from "node:fs/promises";
import { glob } from "tinyglobby";
import { isRegularFile } from "../../workspace/file-kinds";
import { hashOf } from "../../workspace/hash";
import { readText } from "../../workspace/text";
import type { Workspace } from "../../workspace/workspace";
import { unescapeGlob } from "../stages/placeholders";

/** The name of a file that pytest takes for tests. */
export const TEST_FILE = /^test_.*\.py$|_test\.py$/;

/** The files that match any of the globs, relative to the workspace. Ignore files do not apply: outputs are often ignored. */
export async function findFiles(workspace: Workspace, globs: string[]): Promise<string[]> {
  const found = new Set<string>();
  for (const pattern of globs) {
    const plain = unescapeGlob(pattern);
    const matches = isFile(workspace, plain)
      ? [plain]
      : await glob(pattern, {
          cwd: workspace.root,
          followSymbolicLinks: false,
          ignore: ["**/node_modules", "**/__pycache__"],
        });
    for (const match of matches) found.add(workspace.relative(match));
  }
  return [...found].sort();
}

export function isFile(workspace: Workspace, file: string): boolean {
  return isRegularFile(workspace.absolute(file));
}

/** The text that is on disk, which is what the simulator sees, whatever is unsaved in an editor. */
export async function readIfPresent(workspace: Workspace, file: string): Promise<string | undefined> {
  return isFile(workspace, file) ? readText(workspace.absolute(file), file) : undefined;
}

/** The hash of each file by its path, and "" for one that is missing. */
export async function hashFiles(workspace: Workspace, files: string[]): Promise<Record<string, string>> {
  const hashes: Record<string, string> = {};
  for (const file of files)
    hashes[file] = isFile(workspace, file) ? hashOf(await readFile(workspace.absolute(file))) : "";
  return hashes;
}

/** The files whose content is no longer what `hashFiles` saw. */
export async function changedFiles(workspace: Workspace, hashes: Record<string, string>): Promise<string[]> {
  const now = await hashFiles(workspace, Object.keys(hashes));
  return Object.keys(hashes).filter((file) => now[file] !== hashes[file]);
}
