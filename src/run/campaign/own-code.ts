import path from "node:path";
import { isInHiddenFolder, isSupporting } from "../../code/file-roles";
import { UserError } from "../../protocol/errors";
import { isInside, type Workspace } from "../../workspace/workspace";

const OTHER_FOLDER =
  /(^|\/)(vendor\w*|3rd[_-]?party|extern(als?)?|deps|contrib|subprojects|site-packages|venv|demos?|samples?|docs?|scripts|debian|build|dist|_*mocks?_*|fixtures|\w*fuzz(?!y)\w*)\//i;
/** As in `xmltest.cpp`, `ParserTests/` and `testutil/`, but not in `latest` or `ByteStream`. */
const TEST_NAME = /(?:^|[/_.-])test|(?<!la|con|\bat|_at|fas|pro|shor|grea)test(?:s|ing|er|suite|case)?\d*[/_.-]/i;

/** The folders of git submodules, which are other people's projects. */
async function submodulesOf(workspace: Workspace): Promise<string[]> {
  const text = await workspace.readText(".gitmodules").catch(() => "");
  return [...text.matchAll(/^\s*path\s*=\s*(.+?)\s*$/gm)].map(([, folder = ""]) => folder);
}

/** Whether a path, from the folder that the user named, leads into tests, examples or other people's code. */
function isAside(file: string): boolean {
  return isSupporting(file) || isInHiddenFolder(file) || OTHER_FOLDER.test(file) || TEST_NAME.test(file);
}

/** Those of `files` that lie under `folder` and are its own code. What the folder itself is called does not count. */
export async function ownFiles(workspace: Workspace, folder: string, files: readonly string[]): Promise<string[]> {
  if (!workspace.roots.some((root) => isInside(root, workspace.absolute(folder))))
    throw new UserError(`${folder} is outside the workspace. Run Faultline in that folder, or in one that holds it.`);
  const submodules = (await submodulesOf(workspace)).filter((submodule) => !isInside(submodule, folder));
  return files.filter(
    (file) =>
      isInside(folder, file) &&
      !isAside(path.posix.relative(folder, file)) &&
      !submodules.some((submodule) => isInside(submodule, file)),
  );
}

/** The files that are left out, each as the outermost folder around it that holds nothing of `kept`, if there is one. */
export function placesLeftOut(leftOut: readonly string[], kept: readonly string[]): string[] {
  const foldersOf = (file: string) => [...file.matchAll(/\//g)].map(({ index }) => file.slice(0, index + 1));
  const inUse = new Set(kept.flatMap(foldersOf));
  const seen = leftOut.filter((file) => !isInHiddenFolder(file));
  return [...new Set(seen.map((file) => foldersOf(file).find((folder) => !inUse.has(folder)) ?? file))].sort();
}
