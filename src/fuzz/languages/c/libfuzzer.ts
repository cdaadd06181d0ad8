import { createHash, randomUUID } from "node:crypto";
import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import type { ProcessResult, ProcessSpec } from "../../../process/run";
import type { Crash, Fuzzing, FuzzOptions, Site } from "../language";
import type { Executable } from "./link";
import { isUserCode, type Project, runTool } from "./project";
import { type Frame, parseReport, type SanitizerReport } from "./sanitizer-report";

export const ASAN_OPTIONS =
  "detect_leaks=0:handle_abort=1:handle_sigill=1:allocator_may_return_null=1:detect_odr_violation=0";
export const MAX_INPUT_BYTES = 8192;
const FUZZ_TIMEOUT = "-timeout=5";
/** Twice as long, so that an input that is merely slow does not replay. */
export const REPLAY_TIMEOUT = "-timeout=10";
const GRACE_MS = 60_000;
const SHORT_INPUT = 16;
const PLAIN_WORDS: Record<string, string> = {
  "null-dereference": "a null pointer was used",
  SEGV: "an invalid address was used",
  FPE: "a division by zero, or one that overflows",
  "stack-overflow": "the stack ran out",
  "double-free": "a block was freed twice",
  "bad-free": "a pointer was freed that malloc did not give",
  "negative-size-param": "a negative size was passed",
  timeout: "the call did not return",
  "out-of-memory": "too much memory was asked for",
  abort: "abort was called",
};

/** Inputs that the driver passes over, to get past a crash that is known. */
export interface Skips {
  leastSize: number;
  zeroTail: number;
}

/** A fuzzer with what it starts from. */
export interface Fuzzer {
  project: Project;
  executable: Executable;
  seeds: string;
  dictionary: string | undefined;
  /** How many bytes at the end of an input are numbers whose range the harness guessed. */
  guessedBytes: number;
  skips: Skips;
}

/** Runs the fuzzer in a scratch folder, and returns the input that it saved if it crashed. */
export async function runFuzzer(
  { project, executable }: Pick<Fuzzer, "project" | "executable">,
  args: readonly string[],
  more: Partial<ProcessSpec> & { input?: Uint8Array } = {},
): Promise<ProcessResult & { artifact: Buffer | undefined }> {
  const { input, ...spec } = more;
  const scratch = path.join(project.run.dir, `scratch-${randomUUID()}`);
  const artifacts = path.join(scratch, "artifacts");
  const cwd = path.join(scratch, "work");
  await mkdir(artifacts, { recursive: true });
  await mkdir(cwd);
  try {
    const inputFile = path.join(scratch, "input");
    if (input) await writeFile(inputFile, input);
    const result = await runTool(
      project,
      executable.path,
      [`-artifact_prefix=${artifacts}/`, ...args, ...(input ? [inputFile] : [])],
      {
        cwd,
        timeoutMs: GRACE_MS,
        ...spec,
        writes: [scratch, ...(spec.writes ?? [])],
        env: {
          ASAN_OPTIONS,
          LSAN_OPTIONS: undefined,
          ASAN_SYMBOLIZER_PATH: project.clang.symbolizer,
          LLVM_PROFILE_FILE: "/dev/null",
          DEBUGINFOD_URLS: undefined,
          ...spec.env,
        },
      },
    );
    const saved = (await readdir(artifacts)).find((name) => !name.startsWith("slow-unit"));
    return { ...result, artifact: saved === undefined ? undefined : await readFile(path.join(artifacts, saved)) };
  } finally {
    await rm(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}

export function skipVariables({ leastSize, zeroTail }: Skips): Record<string, string> {
  return { FAULTLINE_LEAST_SIZE: String(leastSize), FAULTLINE_ZERO_TAIL: String(zeroTail) };
}

/** The frame that a crash is known by. Endless recursion stops at any of its functions, so the first by name stands for all. */
function keyFrame(frames: readonly Frame[], kind: string): Frame | undefined {
  if (kind !== "stack-overflow") return frames[0];
  const repeated = frames.filter((frame) => frames.filter((other) => other.function === frame.function).length > 2);
  return (
    repeated
      .toSorted((a, b) => a.function.localeCompare(b.function) || a.line - b.line)
      .find((frame, _, all) => all.filter((other) => other.line === frame.line).length > 2) ?? frames[0]
  );
}

function toCrash(project: Project, report: SanitizerReport, input: Uint8Array): Crash {
  const { kind, detail } = report;
  const frames = report.stack.filter(({ file }) => isUserCode(project, file));
  const frame = keyFrame(frames, kind);
  const toSite = (at: Frame): Site => ({ ...at, file: project.run.workspace.relative(at.file) });
  const site = frame && toSite(frame);
  // A hang is stopped wherever it happens to be, so only the way in tells two apart.
  const place = kind === "timeout" ? frames.at(-1)?.function : site && `${site.file}:${site.function}:${site.line}`;
  return {
    kind,
    message: `${detail || PLAIN_WORDS[kind] || "the program crashed"}${site ? `, in ${site.function}` : ""}`,
    site,
    callers: frames.slice(1, 4).map(toSite),
    signature: `${kind}@${place ?? "harness"}`,
    report: report.text,
    input: Buffer.from(input).toString("base64"),
  };
}

/** Runs one input in a fresh process. */
export async function replay(fuzzer: Fuzzer, input: Uint8Array): Promise<Crash | undefined> {
  const { stderr } = await runFuzzer(fuzzer, [REPLAY_TIMEOUT, "-close_fd_mask=1"], { input });
  const report = parseReport(stderr);
  return report && toCrash(fuzzer.project, report, input);
}

/** libFuzzer names a file in a corpus after its content. */
export function corpusName(input: Uint8Array): string {
  return createHash("sha1").update(input).digest("hex");
}

/** Makes a known crash less likely to end the next attempt too. */
function steerPast({ skips, guessedBytes }: Fuzzer, input: Buffer): void {
  const tail = input.subarray(Math.max(0, input.length - guessedBytes));
  if (skips.zeroTail < guessedBytes && tail.some((byte) => byte !== 0)) skips.zeroTail = guessedBytes;
  else if (input.length <= SHORT_INPUT + guessedBytes) skips.leastSize = Math.max(skips.leastSize, input.length + 1);
}

/** Fuzzes until the time is up or a crash comes that is not known, starting again after each that is. */
export async function fuzz(fuzzer: Fuzzer, options: FuzzOptions): Promise<Omit<Fuzzing, "coverage">> {
  const { project } = fuzzer;
  const startedAt = Date.now();
  const deadline = startedAt + options.seconds * 1000;
  const stop = new AbortController();
  const signal = AbortSignal.any([project.run.signal, stop.signal]);
  const counts: number[] = [];
  const total = () => counts.reduce((sum, count) => sum + count, 0);
  let ending: Pick<Fuzzing, "crash" | "failure"> | undefined;
  await mkdir(options.corpus, { recursive: true });

  const attempt = async (): Promise<"again" | "done"> => {
    const index = counts.push(0) - 1;
    // libFuzzer stops once the whole seconds gone exceed its limit, and takes a seed of zero for none.
    const seconds = Math.max(1, Math.round((deadline - Date.now()) / 1000) - 1);
    const args = [
      FUZZ_TIMEOUT,
      `-max_total_time=${seconds}`,
      `-max_len=${MAX_INPUT_BYTES}`,
      "-close_fd_mask=3",
      "-print_final_stats=1",
      "-print_funcs=0",
    ];
    if (options.seed !== undefined) args.push(`-seed=${((options.seed + index) % 0x7fffffff) + 1}`);
    if (fuzzer.dictionary) args.push(`-dict=${fuzzer.dictionary}`);
    const result = await runFuzzer(fuzzer, [...args, options.corpus, fuzzer.seeds], {
      signal,
      timeoutMs: seconds * 1000 + GRACE_MS,
      writes: [options.corpus],
      env: skipVariables(fuzzer.skips),
      onLine(line) {
        const count = /^(?:#(\d+)\t|stat::number_of_executed_units: (\d+)|INFO: Seed)/.exec(line);
        if (!count) return;
        counts[index] = Number(count[1] ?? count[2] ?? 0);
        options.onExecutions?.(total());
      },
    });

    const report = parseReport(result.stderr);
    if (!report || !result.artifact) {
      const last = result.timedOut ? "it hung" : result.stderr.trim().split("\n").at(-1);
      if (result.exitCode !== 0 || !/^Done \d+ runs/m.test(result.stderr))
        ending ??= { failure: `The fuzzer stopped early: ${report?.text.split("\n")[0] ?? last}` };
      return "done";
    }
    // Left among the starting inputs, it would end every later attempt at once.
    for (const folder of [options.corpus, fuzzer.seeds])
      await rm(path.join(folder, corpusName(result.artifact)), { force: true });
    const crash = toCrash(project, report, result.artifact);
    const isSuppressed = report.stack.some((frame) => project.config.suppressions.includes(frame.function));
    if (!options.known.includes(crash.signature) && !isSuppressed) {
      ending ??= { crash };
      return "done";
    }
    steerPast(fuzzer, result.artifact);
    return deadline - Date.now() > 500 ? "again" : "done";
  };

  const job = async () => {
    while ((await attempt()) === "again");
    if (ending) stop.abort();
  };
  const ended = await Promise.allSettled(Array.from({ length: options.jobs }, job));
  project.run.signal.throwIfAborted();
  for (const end of ended) if (end.status === "rejected" && !ending) throw end.reason;
  return { executions: total(), seconds: (Date.now() - startedAt) / 1000, ...ending };
}
