import { readFileSync } from "node:fs";
import { codeOf } from "../protocol/errors";
import type { Owner } from "../protocol/events";

const START_TIME_FIELD = 19;

/** On Linux, when a process started, which tells it from a later one that was given the same number. */
function startTime(pid: number): string | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
    return fields[0] === "Z" ? "ended" : fields[START_TIME_FIELD];
  } catch {
    return undefined;
  }
}

export function thisProcess(): Owner {
  return { pid: process.pid, started: startTime(process.pid) };
}

export function isAlive({ pid, started }: Owner): boolean {
  if (started !== undefined) return startTime(pid) === started;
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === "EPERM";
  }
}
