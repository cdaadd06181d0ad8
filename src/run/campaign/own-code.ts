import path from "node:path";
import { isInHiddenFolder, isSupporting } from "../../code/file-roles";
import { isInside, type Workspace } from "../../workspace/workspace";

const OTHER_FOLDER =
  /(^|\/)(vendor\w*|3rd[_-]?party|extern(als?)?|deps|contrib|subprojects|site-packages|venv|demos?|samples?|docs?|scripts|debian|build|dist|_*mocks?_*|fixtures|\w*(?<!la|con|at|fas|pro)test\w*|\w*fuzz\w*)\//i;

/** The folders of git submodules, which are other people's projects. */
async function submodulesOf(workspace: Workspace): Promise<string[]> {
  const text = await workspace.readText(".gitmodules").catch(() => "");
  return [...text.matchAll(/^\s*path\s*=\s*(.+?)\s*$/gm)].map(([, folder = ""]) => folder);
}

/** Whether a path, from the folder that the user named, leads into tests, examples or other people's code. */
export function isAside(file: string): boolean {
  return isSupporting(file) || isInHiddenFolder(file) || OTHER_FOLDER.test(file);
}

/** Those of `files` that lie under `folder` and are its own code. What the folder itself is called does not count. */
export async function ownFiles(workspace: Workspace, folder: string, files: readonly string[]): Promise<string[]> {
  const submodules = (await submodulesOf(workspace)).filter((submodule) => !isInside(submodule, folder));
  return files.filter(
    (file) =>
      isInside(folder, file) &&
      !isAside(path.posix.relative(folder, file)) &&
      !submodules.some((submodule) => isInside(submodule, file)),
  );
}
