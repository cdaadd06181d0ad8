import { existsSync } from "node:fs";
import { rm } from "node:fs/promises";
import path from "node:path";
import { corpusName } from "../../common/seeds";
import type { Crash, Fuzzing, FuzzOptions } from "../../language";
import { type Fuzzer, GRACE_MS, MAX_INPUT_BYTES, replay, runFuzzer, steering } from "../libfuzzer";
import { parseReport, type SanitizerReport } from "../sanitizer-report";
import { toCrash } from "./crash";

const SHORT_INPUT = 16;
/** Less time than this is not worth starting a fuzzer again for. */
const LEAST_MS = 300;
/** A crash is replayed with the defaults. While fuzzing, long stacks and a large quarantine only cost time. */
const FOR_SPEED = ["malloc_context_size=8", "quarantine_size_mb=4"];
const COUNT = /^(?:#(\d+)\t|stat::number_of_executed_units: (\d+)|INFO: Seed)/;
const IN_TIME = /^Done \d+ runs|libFuzzer: exiting as requested/m;

/** What the fuzzer processes of one round have done so far. */
export interface Tally extends Pick<Fuzzing, "crash" | "failure"> {
  /** The executions of each process. */
  counts: number[];
}

/** A stretch of fuzzing with one program. */
export interface Stretch {
  program: string;
  milliseconds: number;
  /** Inputs may have any length at once. Otherwise they grow slowly, which is quicker while short ones find new code. */
  anyLength?: boolean;
  /** Ends it early. */
  until?: AbortSignal;
}

export function executionsOf({ counts }: Tally): number {
  return counts.reduce((sum, count) => sum + count, 0);
}

/** Where a crash reads out of bounds, as a report gives it. Undefined for any other crash. */
function readPlace({ project }: Fuzzer, { site, message }: Crash): string | undefined {
  return site && message.startsWith("read") ? `${project.run.workspace.absolute(site.file)}:${site.line}:` : undefined;
}

/** Makes a known crash less likely to end the next attempt too. `wasStored` if its input came from a file, now gone. */
function steerPast(fuzzer: Fuzzer, crash: Crash, input: Buffer, wasStored: boolean): void {
  const { skips } = fuzzer;
  const { kind } = crash;
  const { guessed } = fuzzer.tail;
  const read = readPlace(fuzzer, crash);
  if (kind === "timeout") skips.isImpatient = true;
  if (read && !skips.reads?.includes(read)) skips.reads = [...(skips.reads ?? []), read];
  else if (kind === "out-of-memory" && !skips.refusesMemory) skips.refusesMemory = true;
  else if (wasStored) return;
  else if (skips.zeroTail < guessed && input.subarray(-guessed).some((byte) => byte !== 0)) skips.zeroTail = guessed;
  else if (input.length <= SHORT_INPUT + guessed) skips.leastSize = Math.max(skips.leastSize, input.length + 1);
}

/** Takes a crashing input out of the fuzzer's way. Returns the crash, unless it is known or suppressed. */
export async function noteCrash(
  fuzzer: Fuzzer,
  { corpus, known }: Pick<FuzzOptions, "corpus" | "known">,
  report: SanitizerReport,
  input: Buffer,
): Promise<Crash | undefined> {
  const { project } = fuzzer;
  // Left among the starting inputs, it would end every later attempt at once.
  const stored = [corpus, fuzzer.seeds].map((folder) => path.join(folder, corpusName(input))).filter(existsSync);
  for (const file of stored) await rm(file, { force: true });
  const crash = toCrash(project, report, input);
  if (known.includes(crash.signature) || isSuppressed(fuzzer, report)) {
    steerPast(fuzzer, crash, input, stored.length > 0);
    return undefined;
  }
  // What follows a known read in the same input may be caused by it. Another input must show that by itself.
  const first = fuzzer.skips.reads && (await replay(fuzzer, input));
  return first && fuzzer.skips.reads?.includes(readPlace(fuzzer, first) ?? "") ? undefined : crash;
}

export function isSuppressed({ project }: Fuzzer, { stack }: SanitizerReport): boolean {
  return stack.some((frame) => project.config.suppressions.some((name) => `::${frame.function}`.endsWith(`::${name}`)));
}

function argumentsFor(fuzzer: Fuzzer, options: FuzzOptions, stretch: Stretch, index: number, seconds: number) {
  return [
    `-timeout=${fuzzer.skips.isImpatient ? 1 : 5}`,
    // The driver stops it in time, unless the code under test has taken over the signal for that.
    `-max_total_time=${seconds}`,
    `-max_len=${MAX_INPUT_BYTES}`,
    `-len_control=${stretch.anyLength ? 0 : 100}`,
    "-detect_leaks=0",
    "-close_fd_mask=3",
    "-print_final_stats=1",
    "-print_funcs=0",
    // libFuzzer takes a seed of zero for none.
    ...(options.seed === undefined ? [] : [`-seed=${((options.seed + index) % 0x7fffffff) + 1}`]),
    ...(fuzzer.dictionary ? [`-dict=${fuzzer.dictionary}`] : []),
    options.corpus,
    fuzzer.seeds,
  ];
}

/** Fuzzes until the time is up or a crash comes that is not known, starting again after each that is. */
export async function fuzzStretch(fuzzer: Fuzzer, options: FuzzOptions, stretch: Stretch, tally: Tally): Promise<void> {
  const { run } = fuzzer.project;
  const deadline = Date.now() + stretch.milliseconds;
  const stop = new AbortController();
  const signal = AbortSignal.any([run.signal, stop.signal, ...(stretch.until ? [stretch.until] : [])]);

  const attempt = async (): Promise<"again" | "done"> => {
    const index = tally.counts.push(0) - 1;
    const left = Math.max(1, Math.round(deadline - Date.now()));
    const steered = steering(fuzzer);
    const result = await runFuzzer(fuzzer, argumentsFor(fuzzer, options, stretch, index, Math.ceil(left / 1000)), {
      program: stretch.program,
      signal,
      timeoutMs: left + GRACE_MS,
      writes: [...steered.writes, options.corpus],
      asanOptions: [...FOR_SPEED, ...steered.asanOptions],
      env: { ...steered.env, FAULTLINE_MILLISECONDS: String(left) },
      onLine(line) {
        const count = COUNT.exec(line);
        if (!count) return;
        tally.counts[index] = Number(count[1] ?? count[2] ?? 0);
        options.onExecutions?.(executionsOf(tally), Number(/ cov: (\d+)/.exec(line)?.[1]) || undefined);
      },
    });

    const report = parseReport(result.stderr);
    if (!report || !result.artifact) {
      const last = result.timedOut ? "it hung" : result.stderr.trim().split("\n").at(-1);
      if (result.exitCode !== 0 || !IN_TIME.test(result.stderr))
        tally.failure ??= `The fuzzer stopped early: ${report?.text.split("\n")[0] ?? last}`;
      return "done";
    }
    const crash = await noteCrash(fuzzer, options, report, result.artifact);
    if (crash) tally.crash ??= crash;
    return !crash && deadline - Date.now() > LEAST_MS ? "again" : "done";
  };

  const job = async () => {
    while ((await attempt()) === "again");
    if (tally.crash || tally.failure) stop.abort();
  };
  const ended = await Promise.allSettled(Array.from({ length: options.jobs }, job));
  run.signal.throwIfAborted();
  for (const end of ended) if (end.status === "rejected" && !signal.aborted) throw end.reason;
}
