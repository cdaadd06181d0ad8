import { z } from "zod";
import { runProcess } from "../../process/run";
import { findSimulation } from "../../process/toolchain/simulation";
import { assetPath } from "../../workspace/locations";
import type { Job } from "../job";

const TIMEOUT_SECONDS = 60;

/** Runs one of the scripts in `templates/` from the workspace, and returns the problems that it lists. */
export async function runPythonCheck({ run }: Job, script: string, args: string[]): Promise<string[]> {
  const simulation = await findSimulation();
  const file = assetPath("src/verify/checkers/templates", script);
  const result = await runProcess({
    command: simulation.python,
    // Isolated, so that nothing in the workspace stands in for the standard library.
    args: ["-I", "-B", file, ...args],
    cwd: run.workspace.root,
    env: simulation.env,
    timeoutMs: TIMEOUT_SECONDS * 1000,
    signal: run.signal,
    reads: [...simulation.reads, file, run.workspace.root],
    writes: [],
    sandbox: run.sandbox,
  });
  if (result.timedOut) return [`It did not finish in ${TIMEOUT_SECONDS} s. Look for an endless loop.`];
  if (result.exitCode !== 0 || result.stdout.trim() === "")
    return [`Python stopped early: ${result.stderr.slice(-1000)}`];
  return z.array(z.string()).parse(JSON.parse(result.stdout));
}
