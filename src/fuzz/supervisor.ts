import type { Settings } from "../protocol/settings";
import { type EndReason, type FuzzState, NODES, type NodeName } from "./state";

export type Limits = Settings["fuzz"] & { keepGoing: boolean };

/** `closing` is set while the run, about to end for that reason, has its last execution and triage. */
export type Decision = { next: NodeName; closing?: EndReason } | { end: EndReason };

/** Decides the next step from the state alone. */
export function supervise(state: FuzzState, limits: Limits): Decision {
  if (state.closing) return close(state, limits, state.closing);
  const tripped = guard(state, limits);
  const decision = tripped ? { end: tripped } : route(state, limits);
  if (!("end" in decision) || decision.end === "true_bug") return decision;

  // No guard may cost a crash its triage, or leave fuzzing time unused.
  const triage = pendingTriage(state);
  if (triage) return { next: triage, closing: decision.end };
  const isSettled = state.contextAnalysis?.feasibility === "feasible" && !limits.keepGoing;
  return state.best && state.secondsLeft > 0 && !isSettled ? { next: "execution", closing: decision.end } : decision;
}

function guard(state: FuzzState, limits: Limits): EndReason | undefined {
  if (state.supervisorCalls > limits.maxSupervisorCalls) return "global_loop_limit";
  if (state.errors.length > limits.maxErrors) return "too_many_errors";
  if (state.retries > limits.maxRetries) return "max_retries_reached";
  const visits = (node: NodeName) => state.path.filter((visited) => visited === node).length;
  if (NODES.some((node) => visits(node) > limits.maxNodeVisits)) return "node_loop_detected";
  const lastBigGain = state.gains.findLastIndex((gain) => gain === null || gain >= limits.stableGain);
  const stableRounds = state.gains.length - 1 - lastBigGain;
  return stableRounds > 0 && stableRounds >= limits.stableRounds ? "coverage_stable" : undefined;
}

function route(state: FuzzState, limits: Limits): Decision {
  const { built, run } = state;
  const execution: Decision = state.secondsLeft > 0 ? { next: "execution" } : { end: "time_budget" };
  if (!state.analysis) return { next: "function_analyzer" };
  if (!state.harness) return { next: "prototyper" };
  if (state.stalled) return { end: "no_improvement_suggested" };
  if (!built) return { next: "build" };
  if (!built.ok) return state.retries < limits.maxRetries ? { next: "enhancer" } : { end: "max_retries_reached" };
  if (!run) return execution;

  if (run.status === "crashed") {
    const triage = pendingTriage(state);
    if (triage) return { next: triage };
    const feasibility = state.contextAnalysis?.feasibility;
    if (feasibility === "feasible" && !limits.keepGoing) return { end: "true_bug" };
    return feasibility === "harness_fault" ? { next: "enhancer" } : execution;
  }
  if (run.status === "failed") return { next: "enhancer" };

  if (run.percent >= limits.coverageTarget) return { end: "coverage_target_met" };
  if (state.iterations >= limits.maxIterations) return { end: "max_iterations" };
  if (run.gain > limits.continueGain) return execution;
  if (!state.coverageAnalysis) return { next: "coverage_analyzer" };
  return state.coverageAnalysis.worthAnotherRound ? { next: "enhancer" } : { end: "no_improvement_suggested" };
}

function pendingTriage(state: FuzzState): NodeName | undefined {
  if (state.run?.status !== "crashed") return undefined;
  if (!state.crashAnalysis) return "crash_analyzer";
  return state.contextAnalysis ? undefined : "context_analyzer";
}

/** After the last execution only a crash keeps the run going, and each step that it leads to uses up time or ends. */
function close(state: FuzzState, limits: Limits, closing: EndReason): Decision {
  if (state.run?.status !== "crashed") return { end: closing };
  const triage = pendingTriage(state);
  // A node that threw has left its analysis missing. Asking it again could go on for ever.
  if (triage) return state.path.at(-1) === triage ? { end: closing } : { next: triage, closing };

  const feasibility = state.contextAnalysis?.feasibility;
  if (feasibility === "feasible" && !limits.keepGoing) return { end: "true_bug" };
  if (state.secondsLeft <= 0 || state.path.at(-1) !== "context_analyzer") return { end: closing };
  if (feasibility !== "harness_fault") return { next: "execution", closing };
  return guard(state, limits) ? { end: closing } : { next: "enhancer" };
}
