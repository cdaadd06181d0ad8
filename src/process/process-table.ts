import { readdirSync, readFileSync } from "node:fs";

/** The ids of all processes. Empty on any system but Linux. */
export function processIds(): number[] {
  return process.platform === "linux" ? readdirSync("/proc").map(Number).filter(Number.isInteger) : [];
}

/** One of a process's files in /proc. Empty if the process has gone, or is another user's. */
export function processFile(pid: number, name: "environ" | "status"): string {
  try {
    return readFileSync(`/proc/${pid}/${name}`, "latin1");
  } catch {
    return "";
  }
}
