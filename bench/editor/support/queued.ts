import { readFileSync } from "node:fs";

/** How long this thread has been ready to run while others had the cores. Only Linux tells. */
export function queuedMs(): number {
  return process.platform === "linux"
    ? Number(readFileSync("/proc/thread-self/schedstat", "utf8").split(" ")[1]) / 1e6
    : 0;
}
