import path from "node:path";
import { runProcess } from "../process/run";
import { findSimulation } from "../process/toolchain/simulation";
import type { Job } from "./job";

const DEFAULT_TIMEOUT_SECONDS = 300;
const EXCERPT_LENGTH = 4000;

export type CommandOptions = {
  timeoutSeconds?: number | undefined;
  /** Given to the command as JSON, in FAULTLINE_ARGS and on its standard input. */
  args?: unknown;
  env?: Record<string, string>;
};

export type CommandResult = {
  /** How it failed, as the end of a sentence. */
  failure: string | undefined;
  output: string;
  /** The end of the output, where errors usually are. */
  excerpt: string;
};

/** Runs a shell command from the user's stage file. It may run a model's tests, so it is sandboxed as they are. */
export async function runUserCommand(job: Job, command: string, options: CommandOptions): Promise<CommandResult> {
  const { workspace, signal, sandbox } = job.run;
  const seconds = options.timeoutSeconds || DEFAULT_TIMEOUT_SECONDS;
  const json = JSON.stringify(options.args ?? {});
  const simulation = await findSimulation();
  const result = await runProcess({
    command: "bash",
    args: ["-c", command],
    cwd: workspace.root,
    env: {
      ...options.env,
      // The user's own programs come first, and Faultline's Verilator and pytest fill in for those that they lack.
      PATH: [process.env.PATH, simulation.env.PATH].filter(Boolean).join(path.delimiter),
      FAULTLINE_DUT: job.design.top,
      FAULTLINE_OUT: job.design.outDir,
      FAULTLINE_ARGS: json,
    },
    input: json,
    timeoutMs: seconds * 1000,
    signal,
    reads: simulation.reads,
    writes: [workspace.root],
    sandbox,
    makesLinks: true,
  });
  const output = [result.stdout.trimEnd(), result.stderr.trimEnd()].filter(Boolean).join("\n");
  const ending = result.timedOut
    ? `did not finish in ${seconds} s`
    : `ended with ${result.signal ?? `exit code ${result.exitCode}`}`;
  return {
    failure: result.exitCode === 0 && !result.timedOut ? undefined : ending,
    output,
    excerpt: output.slice(-EXCERPT_LENGTH),
  };
}
