import { existsSync } from "node:fs";
import path from "node:path";
import { hiddenLast } from "../../code/file-roles";
import { nearNames } from "../../code/near-names";
import { UserError } from "../../protocol/errors";
import { listSome } from "../../protocol/wording";
import type { Workspace } from "../../workspace/workspace";

export { nearNames };

const MOST_SKIPPED = 3;

/** The files whose name is like the last part of `wanted`. */
export function nearFiles(wanted: string, files: string[]): string[] {
  return nearNames(path.basename(wanted), hiddenLast(files), (file) => path.basename(file));
}

/** A sentence that offers `names`, or `otherwise` when there are none. */
export function didYouMean(names: string[], otherwise: string): string {
  return names.length > 0 ? `Did you mean: ${names.join(", ")}?` : otherwise;
}

/** Confines a path that a model gave, and names similar files when it does not exist. */
export async function existingPath(workspace: Workspace, file: string, signal: AbortSignal): Promise<string> {
  const absolute = workspace.confine(file);
  if (existsSync(absolute) || workspace.unsavedBuffers().has(absolute)) return absolute;
  const near = nearFiles(file, await workspace.listFiles({ signal }));
  throw new UserError(`${file} does not exist. ${didYouMean(near, "Look for it with find_file.")}`);
}

/** A line to add to an answer from the index, when some files are not in it. */
export function skippedNote(skipped: string[]): string[] {
  if (skipped.length === 0) return [];
  const names = listSome(skipped, MOST_SKIPPED);
  return [`Not indexed (over 2 MB, minified, not text, or the index is full): ${names}. grep_file searches them.`];
}
