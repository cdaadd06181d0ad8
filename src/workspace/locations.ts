import { existsSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";

let packageRoot: string | undefined;

/** A file that ships with Faultline, by its path in the repository. Works from the source and from a bundle. */
export function assetPath(...segments: string[]): string {
  if (!packageRoot) {
    const here = path.dirname(fileURLToPath(import.meta.url));
    const parent = path.dirname(here);
    packageRoot = existsSync(path.join(parent, "package.json")) ? parent : path.dirname(parent);
  }
  return path.join(packageRoot, ...segments);
}

/** Where sessions live. */
export function homeFolder(): string {
  const { FAULTLINE_HOME, XDG_DATA_HOME, LOCALAPPDATA } = process.env;
  if (FAULTLINE_HOME) return path.resolve(FAULTLINE_HOME);
  if (process.platform === "darwin") return path.join(homedir(), "Library", "Application Support", "faultline");
  if (process.platform === "win32" && LOCALAPPDATA) return path.join(LOCALAPPDATA, "faultline");
  return path.join(XDG_DATA_HOME || path.join(homedir(), ".local", "share"), "faultline");
}
