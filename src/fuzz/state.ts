import { Annotation } from "@langchain/langgraph";
import type { Finding } from "../protocol/findings";
import type { ModelMessage } from "../protocol/transcript";
import type { Blame, BuildResult, Coverage, Crash, FunctionAnalysis, Harness } from "./languages/language";

export const NODES = [
  "function_analyzer",
  "prototyper",
  "build",
  "execution",
  "enhancer",
  "crash_analyzer",
  "context_analyzer",
  "coverage_analyzer",
] as const;
export type NodeName = (typeof NODES)[number];

export type EndReason =
  | "global_loop_limit"
  | "too_many_errors"
  | "max_retries_reached"
  | "node_loop_detected"
  | "coverage_stable"
  | "no_improvement_suggested"
  | "true_bug"
  | "time_budget"
  | "coverage_target_met"
  | "max_iterations";

/** A round reached the target and did not crash. `gain` is in points of coverage over the best earlier round. */
export type RunResult =
  | { status: "round"; percent: number; gain: number; coverage: Coverage }
  | { status: "crashed"; crash: Crash }
  | { status: "failed"; reason: string };

export interface CrashAnalysis extends Blame {
  /** With its input shrunk. Undefined if the crash did not happen again in a fresh process. */
  replayed: Crash | undefined;
}

export interface ContextAnalysis {
  feasibility: "feasible" | "unknown" | "harness_fault";
  reason: string;
}

export interface CoverageAnalysis {
  worthAnotherRound: boolean;
  advice: string;
}

export const FuzzAnnotation = Annotation.Root({
  analysis: Annotation<FunctionAnalysis | undefined>,
  harness: Annotation<Harness | undefined>,
  /** Not named `build`, since LangGraph keeps nodes and state apart by name. */
  built: Annotation<BuildResult | undefined>,
  run: Annotation<RunResult | undefined>,
  crashAnalysis: Annotation<CrashAnalysis | undefined>,
  contextAnalysis: Annotation<ContextAnalysis | undefined>,
  coverageAnalysis: Annotation<CoverageAnalysis | undefined>,
  /** The enhancer changed nothing. */
  stalled: Annotation<boolean>,

  /** The harness whose round covered most, and that has not been found at fault. */
  best: Annotation<{ harness: Harness; percent: number; coverage: Coverage } | undefined>,
  /** One entry for each run: a round's gain, or null for a run that was no round. */
  gains: Annotation<(number | null)[]>,
  /** The latest measure, which a run that crashed may also have. */
  coverage: Annotation<Coverage | undefined>,
  secondsLeft: Annotation<number>,
  executions: Annotation<number>,
  firstExecutionMs: Annotation<number | undefined>,
  findings: Annotation<Finding[]>,
  /** Signatures of the crashes that were triaged and that fuzzing goes on past. */
  known: Annotation<string[]>,
  /** The kind of a crash that was seen, but that its input alone does not cause. */
  unexplained: Annotation<string | undefined>,
  /** The model failed, and is not asked again. */
  hasLostModel: Annotation<boolean | undefined>,
  /** What the closing text should mention. */
  notes: Annotation<string[]>,

  iterations: Annotation<number>,
  retries: Annotation<number>,
  errors: Annotation<string[]>,
  supervisorCalls: Annotation<number>,
  path: Annotation<NodeName[]>,
  histories: Annotation<Partial<Record<NodeName, ModelMessage[]>>>,

  next: Annotation<NodeName | undefined>,
  /** The run is to end for this reason, once the last execution and its triage are over. */
  closing: Annotation<EndReason | undefined>,
  end: Annotation<EndReason | undefined>,
});
export type FuzzState = typeof FuzzAnnotation.State;
export type Update = Partial<FuzzState>;

/** What a new run clears. */
export const NO_RUN = {
  run: undefined,
  crashAnalysis: undefined,
  contextAnalysis: undefined,
  coverageAnalysis: undefined,
} satisfies Update;

export function initialState(seconds: number): FuzzState {
  return {
    ...NO_RUN,
    analysis: undefined,
    harness: undefined,
    built: undefined,
    stalled: false,
    best: undefined,
    gains: [],
    coverage: undefined,
    secondsLeft: seconds,
    executions: 0,
    firstExecutionMs: undefined,
    findings: [],
    known: [],
    unexplained: undefined,
    hasLostModel: undefined,
    notes: [],
    iterations: 0,
    retries: 0,
    errors: [],
    supervisorCalls: 0,
    path: [],
    histories: {},
    next: undefined,
    closing: undefined,
    end: undefined,
  };
}
