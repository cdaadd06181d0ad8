import { readdirSync, readlinkSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect } from "vitest";
import type { SessionEvent } from "../../src/protocol/events";
import { faultline } from "../support/cli";

/** When to kill: so many milliseconds after the event with this number. Event 0 is the start of the process. */
export interface Moment {
  event: number;
  delayMs: number;
}

export function randomMoments(seed: number, count: number, lastEvent: number): Moment[] {
  const moment = fc.record({ event: fc.nat(lastEvent), delayMs: fc.nat(60) });
  return fc.sample(fc.noBias(moment), { seed, numRuns: count });
}

/** The processes that are working in a folder, as all that a run starts do. */
export function processesIn(folder: string): string[] {
  return readdirSync("/proc").filter((pid) => {
    try {
      return /^\d+$/.test(pid) && readlinkSync(`/proc/${pid}/cwd`).startsWith(folder);
    } catch {
      return false;
    }
  });
}

/** Runs the command line, and sends SIGKILL to it alone. Returns what it had shown, and when. */
export async function runAndKill(root: string, args: string[], env: Record<string, string>, moment: Moment) {
  const child = faultline(root, [...args, "--events"], env);
  const shown: { event: SessionEvent; at: number }[] = [];
  const kill = () => void sleep(moment.delayMs).then(() => child.kill("SIGKILL"));
  if (moment.event === 0) kill();
  createInterface({ input: child.stdout }).on("line", (line) => {
    if (line.endsWith("}") && shown.push({ event: JSON.parse(line), at: performance.now() }) === moment.event) kill();
  });
  const { signal, exitCode, stderr } = await child;
  await expect.poll(() => processesIn(root), { timeout: 30_000 }).toEqual([]);
  return { shown, killed: signal === "SIGKILL", exitCode, stderr };
}
