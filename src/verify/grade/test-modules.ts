import { existsSync, readdirSync, statSync } from "node:fs";
import path from "node:path";
import { UserError } from "../../protocol/errors";
import type { Workspace } from "../../workspace/workspace";
import { TEST_FILE } from "../files/find";

export function testFilesAt(place: string): string[] {
  if (statSync(place).isDirectory()) {
    const names = readdirSync(place).filter((name) => TEST_FILE.test(name));
    return names.sort().map((name) => path.join(place, name));
  }
  if (place.endsWith(".py")) return [place];
  throw new UserError(`${path.basename(place)} is not Python. Only cocotb tests can be graded: name their .py file.`);
}

/** The folder above the package that a file lies in, or else its own. It is never above the workspace. */
export function importRoot(workspace: Workspace, file: string): string {
  const folder = path.dirname(file);
  const isPackage = /^\w+$/.test(path.basename(folder)) && existsSync(path.join(folder, "__init__.py"));
  return isPackage && workspace.contains(path.dirname(folder)) ? importRoot(workspace, folder) : folder;
}

/** As pytest names them, so that relative imports work. Python would load only the first of two with one name. */
export function moduleNames(workspace: Workspace, files: string[]): string[] {
  const byName = new Map<string, string>();
  for (const file of files) {
    const name = path.relative(importRoot(workspace, file), file).replace(/\.py$/, "").replaceAll(path.sep, ".");
    const other = byName.get(name) ?? file;
    if (other !== file) {
      throw new UserError(
        `${workspace.relative(other)} and ${workspace.relative(file)} have the same name, so Python can load only one. Rename one, or grade them apart.`,
      );
    }
    byName.set(name, file);
  }
  return [...byName.keys()];
}
