import type { FileCoverage } from "../../protocol/coverage";
import type { Count, Finding, Replayed } from "../../protocol/findings";
import type { DebugLaunch } from "../../protocol/overview";
import type { RunContext } from "../../run/context";
import type { ExportedFuzzer, FuzzerOrder } from "../export/exported-fuzzer";

/** A function in the user's code, or a line in one. `file` is relative to the workspace. */
export interface Site {
  file: string;
  line: number;
  function: string;
}

export interface FunctionAnalysis {
  signature: string;
  /** The function's comments and source, for a model to read. */
  source: string;
  visibility: "public" | "internal";
  preconditions: string[];
  ownership: string[];
  setup: string[];
  callers: Site[];
}

export interface Harness {
  source: string;
  origin: "rule" | "model" | "user";
  /** The repairs by rule that went into it, under names that only the language knows. */
  repairs: string[];
  /** What the rules had to assume, or could not do, in writing it. */
  caveats?: string[];
  /** Inputs to start from, as text. */
  seeds?: string[];
  /** The same for binary inputs, in hexadecimal. */
  hexSeeds?: string[];
  /** Why the rules could not finish it. Such a harness is a skeleton for the user, and does not build. */
  obstacle?: string;
}

export type BuildResult = { ok: true; sources: string[]; notes: string[] } | { ok: false; reason: string; log: string };

export interface Crash {
  kind: string;
  message: string;
  /** The first frame in the user's code. */
  site: Site | undefined;
  /** The next few frames in the user's code, innermost first. */
  callers: Site[];
  /** Equal for two crashes that are one bug. */
  signature: string;
  report: string;
  /** Base64, so that a checkpoint holds it. */
  input: string;
}

export interface Coverage {
  lines: Count;
  branches: Count;
  /** How often the target itself ran. */
  targetRuns: number;
  /** How many inputs ended in `exit`, or in a stub. */
  exits?: number;
  /** Where the fuzzer stopped short, largest first. */
  gaps: (Site & { missedLines: number; code: string; excerpt?: string })[];
  /** Functions that are defined nowhere, with how many inputs ended in each. */
  reachedStubs: { name: string; runs: number }[];
  /** The lines and branches that were counted, for an editor's gutter. No checkpoint holds them. */
  files?: FileCoverage[];
}

export interface FuzzOptions {
  /** Absolute. */
  corpus: string;
  seconds: number;
  /** The whole run's fuzzing time, and how much of it has gone. They decide what is worth building and trying. */
  runSeconds?: number;
  spentSeconds?: number;
  jobs: number;
  seed: number | undefined;
  /** Signatures of crashes to go on past. */
  known: readonly string[];
  /** `edges` is the engine's own count of what it has covered. */
  onExecutions?(count: number, edges?: number): void;
  /** Fuzzing pauses for a build, or goes on after it. */
  onBuilding?(isBuilding: boolean): void;
}

export interface Fuzzing {
  executions: number;
  /** Spent on fuzzing, without building or measuring. */
  seconds: number;
  crash?: Crash;
  /** Why the fuzzer stopped, if it neither crashed nor ran out of time. */
  failure?: string;
  coverage?: Coverage;
  /** New leaks and undefined behaviour, which did not stop the fuzzer. */
  remarks?: Crash[];
  /** What could not be checked on this machine. */
  notes?: string[];
}

export interface Blame {
  fault: "code" | "harness";
  reason: string;
}

/** A harness and a crash that it shows in a fresh process. */
export interface Reproduction {
  harness: Harness;
  crash: Crash;
}

export interface Reachability {
  feasible: boolean;
  /** The evidence, or what is missing. */
  reason: string;
  /** Where the crash was shown through another harness than the one that found it. */
  reproduction?: Reproduction & { entry?: Site };
  /** For a leak or undefined behaviour that is no finding: the harness made it, or only its choice of a number did. */
  excuse?: "harness" | "number";
}

export type Problem = "build" | "run" | "crash" | "coverage";

/** One function, ready to be fuzzed. Any method may be the first that a resumed run calls. */
export interface Subject {
  readonly target: Site;
  /** Names the target's harness and corpus. Overloads have one each. */
  readonly slug: string;
  /** Of a harness file, with its dot. */
  readonly extension: string;
  /** What a model must know to write a harness in this language. */
  readonly guide: string;
  /** Files that belong beside a harness, by name. */
  readonly supportFiles: Readonly<Record<string, string>>;
  analyze(): Promise<FunctionAnalysis>;
  /** The types, calls and sample inputs around the target, in Markdown for a model. */
  reference(): Promise<string>;
  prototype(): Promise<Harness>;
  /** Undefined if no rule applies. */
  repair(harness: Harness, problem: Problem, crash?: Crash): Promise<Harness | undefined>;
  build(harness: Harness): Promise<BuildResult>;
  fuzz(harness: Harness, options: FuzzOptions): Promise<Fuzzing>;
  /** Replays the crash in a fresh process and shrinks its input. Undefined if it does not happen again. */
  minimise(found: Reproduction): Promise<Crash | undefined>;
  blame(found: Reproduction): Promise<Blame>;
  /** Looks for evidence that real callers can cause the crash. `through` names public callers to try first. */
  reach(found: Reproduction, through?: readonly Omit<Site, "line">[]): Promise<Reachability>;
  /** The files, beside `input`, that show the crash without Faultline. `folder` is where they will be. */
  reproducer(found: Reproduction, folder: string): Promise<Record<string, string>>;
  /** Builds a saved finding's harness against today's source, and runs its input. */
  replay(folder: string, finding: Finding): Promise<Replayed>;
  /** What OSS-Fuzz's images need to build a harness. Throws a UserError that says why they could not. */
  export?(order: FuzzerOrder): Promise<ExportedFuzzer>;
  /** Builds the same for a native debugger. */
  debug?(folder: string, finding: Finding): Promise<DebugLaunch>;
}

export interface Language {
  name: string;
  extensions: readonly string[];
  /** `file` is absolute. `wanted` is a name or `:LINE`. Throws a UserError if there is no such function. */
  open(run: RunContext, file: string, wanted: string | undefined, harnessFolder?: string): Promise<Subject>;
}
