import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import type { Sources } from "./sarif";

function repositoryAround(folder: string): string | undefined {
  if (existsSync(path.join(folder, ".git"))) return folder;
  return path.dirname(folder) === folder ? undefined : repositoryAround(path.dirname(folder));
}

/** Only the ASCII, which is the same whatever encoding the file is saved in. */
function asciiLines(file: string): string[] {
  try {
    return readFileSync(file, "latin1")
      .replace(/[^\n -~]/g, "")
      .split("\n");
  } catch {
    return [];
  }
}

/** The files of a workspace, which may be a folder within its repository. */
export function sourcesIn(workspace: string): Sources {
  const root = repositoryAround(workspace) ?? workspace;
  return {
    pathOf: (file) => path.relative(root, path.resolve(workspace, file)).replaceAll(path.sep, "/"),
    lineOf: (file, line) => asciiLines(path.resolve(workspace, file))[line - 1] ?? "",
  };
}
