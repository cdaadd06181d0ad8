import path from "node:path";
import type { Readable } from "node:stream";
import { execa } from "execa";
import which from "which";
import { UserError } from "../protocol/errors";
import { BoundedOutput } from "./bounded-output";
import { findSandbox, sandboxArguments } from "./sandbox";

const DEFAULT_OUTPUT_LIMIT = 1024 * 1024;
const MAX_LINE_LENGTH = 1024 * 1024;
const MAX_TIMER_MS = 2 ** 31 - 1;
/** How long to wait for output after a program has ended, in case something that left its group holds the pipe. */
const DRAIN_MS = 2000;
const SECRET_VARIABLE = /(^|_)(API_?KEY|KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS?)(_|$)/i;

export interface ProcessSpec {
  command: string;
  args: readonly string[];
  cwd: string;
  /** Added to the environment, from which keys and tokens are removed. `undefined` unsets a variable. */
  env?: Readonly<Record<string, string | undefined>>;
  input?: string | Uint8Array;
  timeoutMs: number;
  signal?: AbortSignal | undefined;
  /** Absolute paths that it reads, besides the system's own. */
  reads: readonly string[];
  /** Absolute paths that it changes. In the sandbox it can change no others, and missing ones are made as folders. */
  writes: readonly string[];
  /** For code from the workspace or a model, and for its builds: pass the run's `sandbox`. */
  sandbox?: boolean;
  /** Characters kept of each of stdout and stderr, from both ends. 1 MiB by default. */
  outputLimit?: number;
  /** Sees every line as it comes, including those that the limit drops. */
  onLine?(line: string, source: "stdout" | "stderr"): void;
}

export interface ProcessResult {
  /** Undefined if a signal ended it. In the sandbox that shows as 128 plus the signal's number instead. */
  exitCode: number | undefined;
  signal: string | undefined;
  timedOut: boolean;
  stdout: string;
  stderr: string;
  truncated: boolean;
  durationMs: number;
}

const liveGroups = new Set<number>();

function killGroup(pid: number): void {
  try {
    process.kill(process.platform === "win32" ? pid : -pid, "SIGKILL");
  } catch {
    // It has already gone.
  }
}

process.once("exit", () => {
  for (const pid of liveGroups) killGroup(pid);
});

function environment(added: ProcessSpec["env"]): Record<string, string> {
  const inherited = Object.entries(process.env).filter(([name]) => !SECRET_VARIABLE.test(name));
  const merged = Object.entries({ ...Object.fromEntries(inherited), ...added });
  return Object.fromEntries(merged.filter((entry): entry is [string, string] => entry[1] !== undefined));
}

function collect(stream: Readable, limit: number, onLine: ((line: string) => void) | undefined): BoundedOutput {
  const output = new BoundedOutput(limit);
  let partial = "";
  stream.setEncoding("utf8");
  stream.on("data", (text: string) => {
    output.add(text);
    if (!onLine) return;
    const lines = (partial + text).split(/\r?\n/);
    partial = (lines.pop() ?? "").slice(0, MAX_LINE_LENGTH);
    for (const line of lines) onLine(line);
  });
  stream.on("end", () => partial && onLine?.(partial));
  return output;
}

/**
 * Runs a program, without a shell, and ends everything that it started. A failure or a time-out is a result;
 * it throws only when cancelled, or when the program cannot be started.
 */
export async function runProcess(spec: ProcessSpec): Promise<ProcessResult> {
  const { cwd, signal, onLine, outputLimit = DEFAULT_OUTPUT_LIMIT } = spec;
  const env = environment(spec.env);
  const named = /[\\/]/.test(spec.command) ? path.resolve(cwd, spec.command) : spec.command;
  const program = await which(named, { nothrow: true, path: env.PATH });
  if (!program)
    throw new UserError(`${spec.command} was not found or is not executable. Install it, or check its path.`);
  const bwrap = spec.sandbox ? await findSandbox() : undefined;
  signal?.throwIfAborted();

  const args = bwrap ? [...sandboxArguments(spec), program, ...spec.args] : spec.args;
  const child = execa(bwrap ?? program, args, {
    cwd,
    env,
    extendEnv: false,
    detached: process.platform !== "win32",
    buffer: false,
    reject: false,
    ...(spec.input === undefined ? { stdin: "ignore" } : { input: spec.input }),
  });
  const { pid } = child;
  if (pid === undefined) throw new UserError(`${spec.command} could not be started: ${(await child).originalMessage}`);

  const stdout = collect(child.stdout, outputLimit, onLine && ((line) => onLine(line, "stdout")));
  const stderr = collect(child.stderr, outputLimit, onLine && ((line) => onLine(line, "stderr")));
  const kill = (): void => killGroup(pid);
  let timedOut = false;
  let timer = setTimeout(
    () => {
      timedOut = true;
      kill();
    },
    Math.min(spec.timeoutMs, MAX_TIMER_MS),
  );
  liveGroups.add(pid);
  signal?.addEventListener("abort", kill);
  child.once("exit", () => {
    kill();
    clearTimeout(timer);
    timer = setTimeout(() => {
      child.stdout.destroy();
      child.stderr.destroy();
    }, DRAIN_MS);
  });

  const ended = await child;
  clearTimeout(timer);
  liveGroups.delete(pid);
  signal?.removeEventListener("abort", kill);
  signal?.throwIfAborted();
  return {
    exitCode: ended.exitCode,
    signal: ended.signal,
    timedOut,
    stdout: stdout.toString(),
    stderr: stderr.toString(),
    truncated: stdout.truncated || stderr.truncated,
    durationMs: ended.durationMs,
  };
}
