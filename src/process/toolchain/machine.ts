import { accessSync, constants, readdirSync, statSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";

/** What discovery and planning know of the computer. Tests describe other computers with it. */
export interface Machine {
  platform: NodeJS.Platform;
  env: NodeJS.ProcessEnv;
  isRoot: boolean;
  /** The folder that well-known locations such as /opt/homebrew are looked for in. */
  systemRoot: string;
}

/** The computer that this process runs on. */
export function thisMachine(): Machine {
  return {
    platform: process.platform,
    env: process.env,
    isRoot: process.getuid?.() === 0,
    systemRoot: "/",
  };
}

/** Where installed toolchains live. Unlike sessions, they do not move with FAULTLINE_HOME. */
export function cacheFolder({ platform, env }: Machine): string {
  const chosen = env.XDG_CACHE_HOME;
  if (chosen && path.isAbsolute(chosen)) return path.join(chosen, "faultline");
  const caches = platform === "darwin" ? "Library/Caches" : ".cache";
  return path.join(env.HOME || homedir(), caches, "faultline");
}

/** The folders on PATH. Relative ones are left out, as they would run programs from the workspace. */
export function pathFolders(machine: Machine): string[] {
  return (machine.env.PATH ?? "").split(path.delimiter).filter((entry) => path.isAbsolute(entry));
}

/** Where Homebrew may be. An editor started from the Dock often does not have it on PATH. */
export function homebrewPrefixes(machine: Machine): string[] {
  const usual = machine.platform === "darwin" ? ["opt/homebrew", "usr/local"] : ["home/linuxbrew/.linuxbrew"];
  const chosen = machine.env.HOMEBREW_PREFIX;
  return [...(chosen ? [chosen] : []), ...usual.map((p) => path.join(machine.systemRoot, p))];
}

/** The path of a program on PATH or in Homebrew's folder. */
export function findProgram(name: string, machine: Machine): string | undefined {
  const homebrew = homebrewPrefixes(machine).map((prefix) => path.join(prefix, "bin"));
  return [...pathFolders(machine), ...homebrew].map((folder) => path.join(folder, name)).find(isExecutable);
}

/** Whether this user can run the file. */
export function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

/** The names of the files in a project, down to a few folders deep. A home folder is no project. */
export function fileNamesNear(project: string, depth = 4): string[] {
  if (project === homedir() || project === path.dirname(project)) return [];
  return namesIn(project)
    .filter((name) => !/^(\.|node_modules$|site-packages$)/.test(name))
    .flatMap((name) => (path.extname(name) || depth === 0 ? name : fileNamesNear(path.join(project, name), depth - 1)));
}

/** The names in a folder, or none if it is missing or unreadable. */
export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder).sort();
  } catch {
    return [];
  }
}
