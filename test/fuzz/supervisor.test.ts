import fc from "fast-check";
import { describe, expect, test } from "vitest";
import type { Coverage, Crash, Harness } from "../../src/fuzz/languages/language";
import { type ContextAnalysis, initialState, type NodeName, type Update } from "../../src/fuzz/state";
import { type Decision, type Limits, supervise } from "../../src/fuzz/supervisor";
import { fuzzSettingsSchema } from "../../src/protocol/fuzz";

const limits: Limits = { ...fuzzSettingsSchema.parse({}), keepGoing: false };
const harness: Harness = { source: "", origin: "rule", repairs: [] };
const count = { covered: 1, total: 10 };
const coverage: Coverage = { lines: count, branches: count, targetRuns: 1, gaps: [], reachedStubs: [] };
const crash: Crash = { kind: "SEGV", message: "", site: undefined, callers: [], signature: "s", report: "", input: "" };

const analysed: Update = {
  analysis: {
    signature: "",
    source: "",
    visibility: "public",
    preconditions: [],
    ownership: [],
    setup: [],
    callers: [],
  },
};
const written: Update = { ...analysed, harness };
const broken: Update = { ...written, built: { ok: false, reason: "", log: "" } };
const built: Update = { ...written, built: { ok: true, sources: [], notes: [] } };
const crashed: Update = { ...built, run: { status: "crashed", crash } };
const blamed: Update = { ...crashed, crashAnalysis: { fault: "code", reason: "", replayed: crash } };
const best = { harness, percent: 10, coverage };

const judged = (feasibility: ContextAnalysis["feasibility"]): Update => ({
  ...blamed,
  contextAnalysis: { feasibility, reason: "" },
  path: ["context_analyzer"],
});
const round = (percent: number, gain = 0): Update => ({ ...built, run: { status: "round", percent, gain, coverage } });
const advised = (worthAnotherRound: boolean): Update => ({
  ...round(10),
  coverageAnalysis: { worthAnotherRound, advice: "" },
});
const visits = (times: number) => Array<NodeName>(times).fill("build");

type Row = [string, Update, Decision, Partial<Limits>?];
function check(rows: Row[]): void {
  for (const [name, update, decision, changed] of rows) {
    test(name, () =>
      expect(supervise({ ...initialState(60), ...update }, { ...limits, ...changed })).toEqual(decision),
    );
  }
}

describe("guards", () => {
  const errors = (times: number) => Array<string>(times).fill("error");
  const goesOn: Decision = { next: "function_analyzer" };
  check([
    ["50 supervisor calls pass", { supervisorCalls: 50 }, goesOn],
    ["51 do not", { supervisorCalls: 51 }, { end: "global_loop_limit" }],
    ["5 errors pass", { errors: errors(5) }, goesOn],
    ["6 do not", { errors: errors(6) }, { end: "too_many_errors" }],
    ["3 retries pass", { retries: 3 }, goesOn],
    ["4 do not", { retries: 4 }, { end: "max_retries_reached" }],
    ["10 visits to a node pass", { path: [...visits(10), "execution"] }, goesOn],
    ["11 do not", { path: visits(11) }, { end: "node_loop_detected" }],
    ["three rounds with little gain are stable", { gains: [20, 0, 0.9, 0.5] }, { end: "coverage_stable" }],
    ["two are not", { gains: [0, 0] }, goesOn],
    ["a gain of one point is not little", { gains: [0, 1, 0] }, goesOn],
    ["a run that was no round breaks the series", { gains: [0, 0, null, 0] }, goesOn],
    ["calls come before errors", { supervisorCalls: 51, errors: errors(6) }, { end: "global_loop_limit" }],
    ["errors come before retries", { errors: errors(6), retries: 4 }, { end: "too_many_errors" }],
    ["retries come before visits", { retries: 4, path: visits(11) }, { end: "max_retries_reached" }],
    ["visits come before stability", { path: visits(11), gains: [0, 0, 0] }, { end: "node_loop_detected" }],
    ["a limit is a setting", { supervisorCalls: 3 }, { end: "global_loop_limit" }, { maxSupervisorCalls: 2 }],
  ]);
});

describe("routing", () => {
  check([
    ["no function analysis", {}, { next: "function_analyzer" }],
    ["no harness", analysed, { next: "prototyper" }],
    ["the enhancer changed nothing", { ...broken, stalled: true }, { end: "no_improvement_suggested" }],
    ["not built", written, { next: "build" }],
    ["the build failed", { ...broken, retries: 2 }, { next: "enhancer" }],
    ["the build failed after three repairs", { ...broken, retries: 3 }, { end: "max_retries_reached" }],
    ["not run", built, { next: "execution" }],
    ["not run, and no time left", { ...built, secondsLeft: 0 }, { end: "time_budget" }],
    ["crashed", crashed, { next: "crash_analyzer" }],
    ["crashed, with a crash analysis", blamed, { next: "context_analyzer" }],
    ["feasible", { ...judged("feasible"), best }, { end: "true_bug" }],
    ["feasible, keeping going", judged("feasible"), { next: "execution" }, { keepGoing: true }],
    [
      "feasible, keeping going out of time",
      { ...judged("feasible"), secondsLeft: 0 },
      { end: "time_budget" },
      { keepGoing: true },
    ],
    ["feasibility unknown", judged("unknown"), { next: "execution" }],
    ["feasibility unknown, out of time", { ...judged("unknown"), secondsLeft: 0 }, { end: "time_budget" }],
    ["the harness is at fault", judged("harness_fault"), { next: "enhancer" }],
    ["the run failed without a crash", { ...built, run: { status: "failed", reason: "" } }, { next: "enhancer" }],
    ["coverage at the target", { ...round(50), iterations: 5 }, { end: "coverage_target_met" }],
    ["five rounds", { ...round(49, 20), iterations: 5 }, { end: "max_iterations" }],
    ["a gain of over five points", { ...round(49, 5.1), iterations: 4 }, { next: "execution" }],
    ["a gain of five points", round(49, 5), { next: "coverage_analyzer" }],
    ["advised to go on", advised(true), { next: "enhancer" }],
    ["advised to stop", advised(false), { end: "no_improvement_suggested" }],
  ]);
});

describe("the last execution", () => {
  const closing = "coverage_stable";
  const afterGuard: Update = { closing, best, supervisorCalls: 99 };
  check([
    ["gets the time that is left", { ...round(60), best }, { next: "execution", closing: "coverage_target_met" }],
    ["follows a guard too", { ...round(9), best, gains: [0, 0, 0] }, { next: "execution", closing }],
    [
      "follows a repair that does not build",
      { ...broken, best, retries: 3 },
      { next: "execution", closing: "max_retries_reached" },
    ],
    ["needs time", { ...round(60), best, secondsLeft: 0 }, { end: "coverage_target_met" }],
    ["happens once", { ...round(60), closing, best }, { end: closing }],
    ["has its crash analysed", { ...crashed, ...afterGuard }, { next: "crash_analyzer", closing }],
    ["has its crash's context analysed", { ...blamed, ...afterGuard }, { next: "context_analyzer", closing }],
    ["can find a true bug", { ...judged("feasible"), ...afterGuard }, { end: "true_bug" }],
    ["goes on past an unknown crash", { ...judged("unknown"), ...afterGuard }, { next: "execution", closing }],
    ["stops when the time is up", { ...judged("unknown"), ...afterGuard, secondsLeft: 0 }, { end: closing }],
    ["has its harness repaired", { ...judged("harness_fault"), closing }, { next: "enhancer" }],
    ["has no repair past a guard", { ...judged("harness_fault"), ...afterGuard }, { end: closing }],
    ["does not repeat a triage that threw", { ...crashed, ...afterGuard, path: ["crash_analyzer"] }, { end: closing }],
    [
      "does not repeat a run that threw",
      { ...judged("unknown"), ...afterGuard, path: ["execution"] },
      { end: closing },
    ],
    [
      "a guard does not cost a crash its triage",
      { ...crashed, supervisorCalls: 51 },
      { next: "crash_analyzer", closing: "global_loop_limit" },
    ],
  ]);
});

test("every run ends, whatever the nodes give and whichever of them throw", () => {
  const outcomes: Record<NodeName, Update[]> = {
    function_analyzer: [analysed],
    prototyper: [written],
    build: [broken, built],
    execution: [crashed, { ...round(10, 9), best }, { ...round(70), best }, { run: { status: "failed", reason: "" } }],
    enhancer: [{ stalled: true }, { built: undefined, run: undefined }],
    crash_analyzer: [blamed],
    context_analyzer: [judged("feasible"), judged("unknown"), judged("harness_fault")],
    coverage_analyzer: [advised(true), advised(false)],
  };
  const endsInTime = (choices: number[], keepGoing: boolean) => {
    let state = initialState(20);
    for (let step = 0; step < 150; step++) {
      const decision = supervise({ ...state, supervisorCalls: step + 1 }, { ...limits, keepGoing });
      if ("end" in decision) return true;
      const { next, closing } = decision;
      const update = outcomes[next][(choices[step % choices.length] ?? 0) % (outcomes[next].length + 1)];
      const ran = update &&
        next === "execution" && {
          crashAnalysis: undefined,
          contextAnalysis: undefined,
          secondsLeft: state.secondsLeft - 1,
        };
      state = {
        ...state,
        ...ran,
        ...(update ?? { errors: [...state.errors, "threw"] }),
        closing,
        path: [...state.path, next],
      };
    }
    return false;
  };
  fc.assert(fc.property(fc.array(fc.nat(), { minLength: 1, maxLength: 40 }), fc.boolean(), endsInTime), {
    seed: 1,
    numRuns: 500,
  });
});
