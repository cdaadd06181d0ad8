import { messageOf } from "../../protocol/errors";
import { runProcess } from "../run";
import type { Machine } from "./machine";

/** Generous, because a first start from a cold disk or a network home folder is slow. */
const PROBE_TIMEOUT_MS = 120_000;

/** How a short run of an installed tool went. */
export interface Probe {
  ok: boolean;
  /** Standard output, then standard error. */
  output: string;
}

/** Runs an installed tool, never the user's code, to learn about it. A tool that cannot start is not ok. */
export async function probe(
  command: string,
  args: string[],
  machine: Machine,
  env: Record<string, string> = {},
): Promise<Probe> {
  try {
    const result = await runProcess({
      command,
      args,
      // Python imports from its working folder, so that must be one that nobody else can write to.
      cwd: "/",
      env: { PATH: machine.env.PATH, LC_ALL: "C", ...env },
      timeoutMs: PROBE_TIMEOUT_MS,
      reads: [],
      writes: [],
    });
    return { ok: result.exitCode === 0, output: `${result.stdout}\n${result.stderr}`.trim() };
  } catch (error) {
    return { ok: false, output: messageOf(error) };
  }
}

/** The line of a tool's output that best says why it failed. */
export function failureLine(output: string): string {
  const lines = output.split("\n").filter((line) => line.trim() !== "");
  const line = lines.find((text) => /error|fatal/i.test(text)) ?? lines.at(-1) ?? "no output";
  return line.trim().slice(0, 300);
}
