import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import type { Writable } from "node:stream";
import { assetPath } from "../workspace/locations";
import { processFile, processIds } from "./process-table";

/** Every program inherits this variable, by which it is found again if it leaves its process group. */
const MARK = `FAULTLINE_CHILD_${randomBytes(6).toString("hex")}`;

const liveGroups = new Set<number>();
let programs = 0;
let reaper: Writable | undefined;

function kill(pid: number): void {
  try {
    process.kill(pid, "SIGKILL");
  } catch {
    // It has already gone.
  }
}

export function killGroup(pid: number): void {
  kill(process.platform === "win32" ? pid : -pid);
}

process.once("exit", () => {
  for (const pid of liveGroups) killGroup(pid);
});

/** No handler runs on SIGKILL, so one small process stands by until the pipe from this one closes. */
function startReaper(): Writable {
  const child = spawn("/bin/sh", [assetPath("src/process/templates/reaper.sh"), MARK], {
    cwd: "/",
    env: { PATH: process.env.PATH },
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  const forget = (): void => {
    if (reaper === child.stdin) reaper = undefined;
  };
  child.on("error", forget).on("exit", forget).unref();
  return child.stdin.on("error", forget);
}

/** The variable to start one program with. */
export function newMark(): Record<string, string> {
  if (process.platform !== "win32") reaper ??= startReaper();
  return { [MARK]: String(++programs) };
}

/** Has a process group end with this process, until the function that it returns is called. */
export function tieToHost(pid: number): () => void {
  const tell = (): void => void reaper?.write(`${[...liveGroups].join(" ")}\n`);
  liveGroups.add(pid);
  tell();
  return () => {
    liveGroups.delete(pid);
    tell();
  };
}

/** Ends what a program started in process groups of their own, as daemons and some build tools do. */
export function killStrays(mark: Record<string, string>): void {
  const entry = `${MARK}=${mark[MARK]}\0`;
  for (const pid of processIds()) if (processFile(pid, "environ").includes(entry)) kill(pid);
}
