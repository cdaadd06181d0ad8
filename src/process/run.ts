import path from "node:path";
import type { Readable } from "node:stream";
import { execa } from "execa";
import which from "which";
import { UserError } from "../protocol/errors";
import { BoundedOutput } from "./bounded-output";
import { environmentFor } from "./environment";
import { refuseFullDisk } from "./full-disk";
import type { Launch } from "./launch";
import { defaultLimits, type Limits, watchLimits, withKernelLimits } from "./limits";
import { killGroup, killStrays, newMark, tieToHost } from "./orphans";
import { confine, type Sandbox } from "./sandbox";

const DEFAULT_OUTPUT_LIMIT = 1024 * 1024;
const MAX_LINE_LENGTH = 1024 * 1024;
const MAX_TIMER_MS = 2 ** 31 - 1;
/** How long to wait for output after a program has ended, in case something that left its group holds the pipe. */
const DRAIN_MS = 2000;

export interface ProcessSpec {
  command: string;
  args: readonly string[];
  cwd: string;
  /** Added to the environment, from which keys and tokens are removed. `undefined` unsets a variable. */
  env?: Readonly<Record<string, string | undefined>>;
  input?: string | Uint8Array;
  timeoutMs: number;
  signal?: AbortSignal | undefined;
  /**
   * Absolute paths that it reads. In the sandbox the home and temporary folders are empty but for these, the
   * workspace, the toolchains on PATH, and the paths in its arguments.
   */
  reads: readonly string[];
  /** Absolute paths that it changes. In the sandbox it can change no others, and missing ones are made as folders. */
  writes: readonly string[];
  /** For code from the workspace or a model, and for its builds: pass the run's `sandbox`. */
  sandbox?: Sandbox;
  /** Lets it make symbolic links in the sandbox. Faultline must then confine each path that it reads there. */
  makesLinks?: boolean;
  /** For a program that is given `sandbox`, whether that is on or off. */
  limits?: Partial<Limits>;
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
  /** The limit that it was ended for, which the last line of `stderr` also names. */
  exceeded?: "memory" | "processes" | undefined;
  stdout: string;
  stderr: string;
  truncated: boolean;
  durationMs: number;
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

async function planLaunch(spec: ProcessSpec, env: Record<string, string>, limits: Limits): Promise<Launch> {
  const named = /[\\/]/.test(spec.command) ? path.resolve(spec.cwd, spec.command) : spec.command;
  const program = await which(named, { nothrow: true, path: env.PATH });
  if (!program)
    throw new UserError(`${spec.command} was not found or is not executable. Install it, or check its path.`);
  const plain = { command: program, args: spec.args };
  if (spec.sandbox === undefined || process.platform === "win32") return plain;
  if (spec.sandbox === false) return withKernelLimits(plain, limits, { ownUser: false });
  return confine({ ...spec, program, env }, spec.sandbox, limits);
}

/**
 * Runs a program, without a shell, and ends everything that it started. A failure or a time-out is a result;
 * it throws only when cancelled, when the program cannot be started, or when the disk is full.
 */
export async function runProcess(spec: ProcessSpec): Promise<ProcessResult> {
  const { cwd, signal, onLine, outputLimit = DEFAULT_OUTPUT_LIMIT } = spec;
  const env = environmentFor(spec.env);
  const limits = { ...defaultLimits(), ...spec.limits };
  const launch = await planLaunch(spec, env, limits);
  signal?.throwIfAborted();

  const mark = newMark();
  const child = execa(launch.command, launch.args, {
    cwd,
    env: { ...env, ...launch.env, ...mark },
    extendEnv: false,
    detached: process.platform !== "win32",
    buffer: false,
    reject: false,
    stdio: [spec.input === undefined ? "ignore" : "pipe", "pipe", "pipe", launch.fd3 ?? "ignore"],
    ...(spec.input !== undefined && { input: spec.input }),
  });
  const { pid } = child;
  if (pid === undefined) throw new UserError(`${spec.command} could not be started: ${(await child).originalMessage}`);
  const untie = tieToHost(pid);

  const stdout = collect(child.stdout, outputLimit, onLine && ((line) => onLine(line, "stdout")));
  const stderr = collect(child.stderr, outputLimit, onLine && ((line) => onLine(line, "stderr")));
  const kill = (): void => {
    killGroup(pid);
    killStrays(mark);
  };
  let timedOut = false;
  let exceeded: ProcessResult["exceeded"];
  let timer = setTimeout(
    () => {
      timedOut = true;
      kill();
    },
    Math.min(spec.timeoutMs, MAX_TIMER_MS),
  );
  const stopWatching =
    spec.sandbox === undefined
      ? undefined
      : watchLimits(pid, limits, (limit, message) => {
          exceeded = limit;
          stderr.add(`\n${message}\n`);
          kill();
        });
  signal?.addEventListener("abort", kill);
  child.once("exit", () => {
    killGroup(pid);
    untie();
    stopWatching?.();
    clearTimeout(timer);
    timer = setTimeout(() => {
      killStrays(mark);
      child.stdout.destroy();
      child.stderr.destroy();
    }, DRAIN_MS);
  });

  const ended = await child;
  clearTimeout(timer);
  signal?.removeEventListener("abort", kill);
  signal?.throwIfAborted();
  if (ended.exitCode !== 0) refuseFullDisk(stderr.toString(), spec.writes);
  return {
    exitCode: ended.exitCode,
    signal: ended.signal,
    timedOut,
    exceeded,
    stdout: stdout.toString(),
    stderr: stderr.toString(),
    truncated: stdout.truncated || stderr.truncated,
    durationMs: ended.durationMs,
  };
}
