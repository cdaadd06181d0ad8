import { randomUUID } from "node:crypto";
import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import type { ProcessResult, ProcessSpec } from "../../../process/run";
import type { Crash } from "../language";
import { crashesIn, isRemark } from "./engine/crash";
import type { Executable } from "./link";
import { type Project, runTool } from "./project";

export const MAX_INPUT_BYTES = 8192;
/** Twice as long as in fuzzing, so that an input that is merely slow does not replay. */
export const REPLAY_ARGUMENTS = ["-timeout=10", "-detect_leaks=0"];
export const GRACE_MS = 60_000;
const ASAN_OPTIONS = "handle_abort=1:handle_sigill=1:allocator_may_return_null=1:detect_odr_violation=0";

/** What is passed over, to get past a crash that is known. */
interface Skips {
  leastSize: number;
  zeroTail: number;
  /** The places, as `file:line:`, of reads out of bounds. A read damages nothing, so the fuzzer need not start again. */
  reads?: string[];
  /** Large allocations fail, instead of counting as out of memory. */
  refusesMemory?: boolean;
  /** A hang is given up on after a second. */
  isImpatient?: boolean;
}

/** A fuzzer with what it starts from, and what it has learnt. */
export interface Fuzzer {
  project: Project;
  executable: Executable;
  /** A folder of first inputs. */
  seeds: string;
  /** The corpus that it last fuzzed with. */
  corpus?: string;
  dictionary: string | undefined;
  /** Adds the project's samples to `seeds`. They are not needed for the first inputs, and take time to find. */
  addSamples: (() => Promise<void>) | undefined;
  /** How many bytes at the end of an input are arguments, and how many of those are numbers of a guessed range. */
  tail: { total: number; guessed: number };
  skips: Skips;
  /** The optimised program, or the exact one where that could not be built. */
  fastest: string | undefined;
  /** A folder in which the driver keeps inputs with undefined behaviour. */
  undefinedInputs: string;
  hasTriedLongInputs?: boolean;
  /** The files there, and the signatures of leaks, that have been looked at. */
  examined: Set<string>;
}

export interface FuzzerRun extends Partial<ProcessSpec> {
  /** The exact build by default. */
  program?: string;
  /** The one input to run. */
  input?: Uint8Array;
  /** On top of those that every run has. */
  asanOptions?: readonly string[];
}

/** The variables that set the sanitizers up. Later options override earlier ones. */
export function sanitizerVariables(asanOptions: readonly string[] = []): Record<string, string> {
  return {
    ASAN_OPTIONS: ["detect_leaks=0", ASAN_OPTIONS, ...asanOptions].join(":"),
    UBSAN_OPTIONS: "print_stacktrace=1:report_error_type=1",
    // A variable that has gone out of scope is poisoned, and what it points to is not lost by the code under test.
    LSAN_OPTIONS: "use_poisoned=1",
  };
}

/** To see a leak's whole stack: the quick unwinder stops at a system library. */
export const TRACE_LEAKS = ["detect_leaks=1", "fast_unwind_on_malloc=0"];

/** Runs the fuzzer in a scratch folder, and returns the input that it saved if it crashed. */
export async function runFuzzer(
  { project, executable }: Pick<Fuzzer, "project" | "executable">,
  args: readonly string[],
  { program = executable.path, input, asanOptions, ...spec }: FuzzerRun = {},
): Promise<ProcessResult & { artifact: Buffer | undefined }> {
  const scratch = path.join(project.run.dir, `scratch-${randomUUID()}`);
  const artifacts = path.join(scratch, "artifacts");
  const cwd = path.join(scratch, "work");
  await mkdir(artifacts, { recursive: true });
  await mkdir(cwd);
  try {
    const inputFile = path.join(scratch, "input");
    if (input) await writeFile(inputFile, input);
    const all = [`-artifact_prefix=${artifacts}/`, ...args, ...(input ? [inputFile] : [])];
    const result = await runTool(project, program, all, {
      cwd,
      timeoutMs: GRACE_MS,
      ...spec,
      writes: [scratch, ...(spec.writes ?? [])],
      env: {
        ...sanitizerVariables(asanOptions),
        ASAN_SYMBOLIZER_PATH: project.clang.symbolizer,
        LLVM_PROFILE_FILE: "/dev/null",
        DEBUGINFOD_URLS: undefined,
        ...spec.env,
      },
    });
    const saved = (await readdir(artifacts)).find((name) => !name.startsWith("slow-unit"));
    return { ...result, artifact: saved === undefined ? undefined : await readFile(path.join(artifacts, saved)) };
  } finally {
    await rm(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** How to run a fuzzer over many inputs: past known crashes, and noting undefined behaviour. */
export function steering({ skips, tail, undefinedInputs }: Fuzzer) {
  return {
    writes: [undefinedInputs],
    asanOptions: [
      ...(skips.refusesMemory ? ["max_allocation_size_mb=128"] : []),
      ...(skips.reads ? ["halt_on_error=0"] : []),
    ],
    env: {
      FAULTLINE_LEAST_SIZE: String(skips.leastSize),
      FAULTLINE_ZERO_TAIL: String(skips.zeroTail),
      FAULTLINE_TAIL: String(tail.total),
      FAULTLINE_KNOWN_READS: skips.reads?.join("\n"),
      FAULTLINE_UNDEFINED: undefinedInputs,
      UBSAN_OPTIONS: undefined,
    },
  };
}

/** Runs one input in a fresh process. `faults` has the one that ended it, if any, first. */
export async function runInput(
  fuzzer: Pick<Fuzzer, "project" | "executable">,
  input: Uint8Array,
  { leaks = false } = {},
): Promise<{ faults: Crash[]; output: string }> {
  const asanOptions = leaks ? TRACE_LEAKS : [];
  const env = { FAULTLINE_LEAKS: String(Number(leaks)) };
  const { stderr } = await runFuzzer(fuzzer, [...REPLAY_ARGUMENTS, "-close_fd_mask=1"], { input, asanOptions, env });
  return { faults: crashesIn(fuzzer.project, stderr, input), output: stderr };
}

/** What an input shows in a fresh process: a crash, or, where `like` is a leak or undefined behaviour, the same again. */
export async function replay(fuzzer: Fuzzer, input: Uint8Array, like?: Crash): Promise<Crash | undefined> {
  const { faults } = await runInput(fuzzer, input, { leaks: like?.kind === "leak" });
  return faults.find((fault) => (like && isRemark(like) ? fault.signature === like.signature : !isRemark(fault)));
}
