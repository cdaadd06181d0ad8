import { type Job, LEAST_SECONDS, present, stepKey } from "../job";
import type { Fuzzing, Harness } from "../languages/language";
import { setLinesAside } from "../last-result";
import { RoundProgress } from "../round-progress";
import { type FuzzState, NO_RUN, type RunResult, type Update } from "../state";
import { counted, describeCoverage, percentOf } from "../wording";
import { recordRemarks } from "./remarks";

function resultOf({ crash, failure, coverage }: Fuzzing, state: FuzzState, target: string): RunResult {
  if (crash) return { status: "crashed", crash };
  if (failure) return { status: "failed", reason: failure };
  if (!coverage?.targetRuns && state.known.length > 0)
    return {
      status: "failed",
      reason: `No input ran through ${target} without meeting a crash that is already known.`,
    };
  if (!coverage) return { status: "failed", reason: "No input ran to its end." };
  if (coverage.targetRuns === 0)
    return { status: "failed", reason: `The harness never ran the workspace's ${target}.` };
  const percent = percentOf(coverage.lines);
  return { status: "round", percent, coverage, gain: state.best ? Math.max(0, percent - state.best.percent) : 0 };
}

function describe(result: RunResult, executions: number): string {
  const ran = counted(executions, "input");
  switch (result.status) {
    case "crashed":
      return `Crashed after ${ran}: ${result.crash.kind}, ${result.crash.message}.`;
    case "failed":
      return result.reason;
    case "round":
      return `Ran ${ran} with no new crash, covering ${describeCoverage(result.coverage)}.`;
  }
}

async function fuzzWithProgress(job: Job, state: FuzzState, harness: Harness, seconds: number) {
  const { run, request, limits } = job;
  const spentSeconds = limits.time - state.secondsLeft;
  const progress = new RoundProgress(run.stream, {
    seconds,
    runSeconds: limits.time,
    spentSeconds,
    executions: state.executions,
    hasNewHarness: state.path.at(-1) === "build" || harness.source !== state.harness?.source,
  });
  try {
    const fuzzing = await job.subject.fuzz(harness, {
      corpus: job.corpus,
      seconds,
      runSeconds: limits.time,
      spentSeconds,
      jobs: request.jobs ?? 1,
      // Each run has a seed of its own, or it would repeat the one before.
      seed: request.seed === undefined ? undefined : request.seed + 1_000_003 * state.gains.length,
      known: state.known,
      onExecutions: (count: number, edges?: number) => progress.count(count, edges),
      onBuilding: (isOn) => progress.building(isOn),
    });
    const spent = progress.finish(fuzzing);
    return { fuzzing: await setLinesAside(job, fuzzing), startedAt: progress.startedAt, spent };
  } finally {
    progress.close();
  }
}

/** Fuzzes for one round, or, as the last execution, with the best harness for all the time that is left. */
export async function execution(job: Job, state: FuzzState): Promise<Update> {
  const { run, limits, subject } = job;
  const harness = (state.closing && state.best?.harness) || present(state.harness, "a harness");
  const share = Math.max(LEAST_SECONDS, limits.time * limits.roundShare);
  const seconds = state.closing ? state.secondsLeft : Math.min(state.secondsLeft, share);
  await job.harnessFile.write(harness);

  const { fuzzing, result, startedAt, spent } = await run.stream.step(
    stepKey(state),
    "fuzz",
    { function: subject.target.function, seconds: Math.round(seconds) },
    async () => {
      const ran = await fuzzWithProgress(job, state, harness, seconds);
      return { ...ran, result: resultOf(ran.fuzzing, state, subject.target.function) };
    },
    (ran) => ({
      success: ran.result.status !== "failed",
      summary: describe(ran.result, ran.fuzzing.executions),
      ...(ran.fuzzing.crash && { details: ran.fuzzing.crash.report }),
    }),
  );

  const notes = [...state.notes, ...(fuzzing.notes ?? [])];
  const recorded = await recordRemarks(job, { ...state, notes }, harness, fuzzing.remarks ?? []);
  const secondsLeft = state.secondsLeft - spent;
  const update: Update = {
    ...NO_RUN,
    ...recorded,
    harness,
    built: harness.source === state.harness?.source ? state.built : await subject.build(harness),
    run: result,
    stalled: false,
    gains: [...state.gains, result.status === "round" ? result.gain : null],
    coverage: fuzzing.coverage ?? state.coverage,
    secondsLeft: secondsLeft < LEAST_SECONDS / 2 ? 0 : secondsLeft,
    executions: state.executions + fuzzing.executions,
    firstExecutionMs: state.firstExecutionMs ?? (startedAt && startedAt - job.startedAt),
  };
  if (result.status !== "round") return update;
  const { percent, coverage } = result;
  const isWorse = state.best && state.best.harness.source !== harness.source && percent < state.best.percent;
  return {
    ...update,
    iterations: state.iterations + 1,
    retries: 0,
    best: isWorse ? state.best : { harness, percent, coverage },
  };
}
