import { mkdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import { execaSync } from "execa";
import { tempFolder } from "./temp-workspace";

/** Runs git with none of this machine's settings. */
export function git(cwd: string, ...args: string[]): string {
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
  const env = { GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" };
  return execaSync("git", [...identity, ...args], { cwd, env }).stdout;
}

export function writeFiles(root: string, files: Record<string, string | Uint8Array>): void {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(path.dirname(path.join(root, name)), { recursive: true });
    writeFileSync(path.join(root, name), content);
  }
}

export function commit(root: string, files: Record<string, string | Uint8Array>): void {
  writeFiles(root, files);
  git(root, "add", "--all");
  git(root, "commit", "--message", "Change");
}

/** A temporary repository with these files as the one commit of `main`. */
export function tempRepository(files: Record<string, string | Uint8Array>): string {
  const root = tempFolder();
  git(root, "init", "--initial-branch=main");
  commit(root, files);
  return root;
}
