import { type Stats, statSync } from "node:fs";

/** What a path leads to. Undefined also where it cannot be looked at, as below a file or through a loop of links. */
function statOf(file: string): Stats | undefined {
  try {
    return statSync(file, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

export function isRegularFile(absolute: string): boolean {
  return statOf(absolute)?.isFile() ?? false;
}

export function isFolder(absolute: string): boolean {
  return statOf(absolute)?.isDirectory() ?? false;
}
