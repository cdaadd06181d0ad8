import path from "node:path";
import { isDeepStrictEqual } from "node:util";
import { type GradeReport, type GradeRequest, reachesGate } from "../../protocol/grade";
import type { RunContext } from "../../run/context";
import { saveGrade } from "../editor/last-result";
import { prepareMutants } from "../mutation/prepare";
import { score } from "../mutation/score";
import { exactly, type Simulated, simulate } from "../mutation/simulate";
import { type Original, runOriginal } from "./original";
import { findSubject } from "./subject";
import { summariseGrade } from "./summary";

/** Progress is shown this many times in all. */
const PROGRESS_STEPS = 20;

/** Measures cocotb tests that the user already has: which pass, what they cover, and which mutants they kill. */
export async function runGrade(run: RunContext, request: GradeRequest): Promise<GradeReport> {
  const show = (message: string, current: number, total: number) =>
    run.stream.put("progress", { type: "progress", message, current, total });
  const subject = await findSubject(run, request);
  const { design } = subject;
  const goal = { type: "goal", title: `Grade the tests of ${design.top}`, description: design.file } as const;
  run.stream.put("goal", { ...goal, status: "in_progress" });

  show("Building the design and its mutants", 0, 1);
  const access = subject.suite.isolated ? "ports" : "everything";
  const prepared = await prepareMutants(run, design, { access, maxMutants: request.maxMutants });
  show("Running the tests", 0, 1);
  const original = await runOriginal(run, subject, path.join(prepared.folder, `original-${access}`), access);
  const passing = original.results.filter(({ status }) => status === "passed").map(({ test }) => test);

  const total = prepared.mutants.length;
  let tried = 0;
  const onTried = () => {
    tried++;
    if (tried === total || (tried < total && tried % Math.ceil(total / PROGRESS_STEPS) === 0)) {
      show("Trying mutants", tried, total);
    }
  };
  const mutants = prepared.mutants.map((_, number) => ({ number, survived: [] }));
  const suite = { ...original.suite, filter: exactly(passing) };
  const work = { program: prepared.program, mutants, onTried };
  const simulated = total > 0 && passing.length > 0 ? await simulate(run, design, suite, work) : undefined;
  const verdicts = mutants.map(({ number }) => simulated?.verdicts[number] ?? []);
  const { notes, ...mutation } = score(prepared, verdicts);

  const gate = request.gate ?? run.settings.verify.mutationGate;
  const failures = original.results.filter(({ status }) => status !== "passed");
  const report: GradeReport = {
    tests: { passed: passing.length, failed: failures.length },
    failures: failures.map(({ test, message }) => ({ test, message })),
    coverage: { lines: original.lines },
    mutation,
    gate,
    passed: total > 0 && passing.length > 0 && reachesGate(mutation, gate),
    notes: [...design.notes, ...original.notes, ...(simulated ? doubtsAbout(simulated, original) : []), ...notes],
  };
  await saveGrade(run, design, report, original.files);
  run.stream.put("goal", { ...goal, status: "completed" });
  run.stream.say(summariseGrade(design.top, report), {
    kind: "outcome",
    outcome: report.passed && failures.length === 0 ? "clean" : "inconclusive",
  });
  return report;
}

/** With no mutant active, the instrumented design must give each test the waveforms that the original did. */
function doubtsAbout({ unchanged, unreliable }: Simulated, { results }: Original): string[] {
  const sharesHistory = unchanged.length === results.length;
  const differing = unchanged.filter(
    ({ status, outputs }, index) =>
      sharesHistory && status === "passed" && !isDeepStrictEqual(outputs, results[index]?.outputs),
  );
  const failing = unchanged.filter(({ status }) => status !== "passed");
  return [
    ...failing.map(({ test, message }) => `${test} kills nothing. It failed when it was run again: ${message}`),
    ...Object.entries(unreliable).map(([test, reason]) => `${test} kills nothing. ${reason}`),
    ...differing
      .slice(0, 1)
      .map(({ test }) => `${test} saw other outputs when it was run again, so this score may not repeat.`),
  ];
}
