import { execa } from "execa";
import { runProcess } from "../run";
import type { Step } from "./install-step";
import type { Machine } from "./machine";

const STEP_TIMEOUT_MS = 60 * 60 * 1000;

interface Watcher {
  onLine: (line: string) => void;
  signal: AbortSignal | undefined;
}

/** Runs one command of the install plan, with all of the user's proxy and mirror settings. */
export function runStep(step: Step, watcher: Watcher, machine: Machine) {
  if (step.changesSystem) return runPackageManager(step, watcher, machine);
  const { command, args } = step;
  const limits = { timeoutMs: STEP_TIMEOUT_MS, reads: [], writes: [] };
  return runProcess({ command, args, cwd: "/", env: machine.env, ...limits, ...watcher });
}

/**
 * runProcess does not suit a package manager. It would detach sudo from the terminal that it asks on,
 * and its SIGKILL could leave the system half configured. On SIGINT, a manager stops at a safe point.
 */
async function runPackageManager(step: Step, { onLine, signal }: Watcher, machine: Machine) {
  const options = {
    cwd: "/",
    env: machine.env,
    timeout: STEP_TIMEOUT_MS,
    cancelSignal: signal,
    killSignal: "SIGINT",
    forceKillAfterDelay: false,
    reject: false,
  } as const;
  // Standard output is kept for results.
  if (step.needsTerminal) return execa(step.command, step.args, { ...options, stdio: ["inherit", 2, 2] });

  const manager = execa(step.command, step.args, { ...options, stdin: "ignore", all: true, detached: true });
  for await (const line of manager.iterable({ from: "all" })) onLine(line);
  return manager;
}
