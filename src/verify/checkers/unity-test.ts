import { posix } from "node:path";
import { z } from "zod";
import { loadPrompt } from "../../agent/prompts";
import { testFiles } from "../evidence/evidence";
import { describeFailures } from "../evidence/failures";
import { objectionTo } from "../evidence/objections";
import { findFiles, TEST_FILE } from "../files/find";
import type { Job } from "../job";
import type { TestRun } from "../simulators/results";
import { fill, fillGlob } from "../stages/placeholders";
import { listOf, text } from "../stages/schema";
import type { Stage } from "../stages/stage";
import { defineChecker, type Gate, pass, refuse, type Verdict } from "./checker";

const argsSchema = z.strictObject({
  test_files: listOf(text),
  seeds: z.array(z.int().nonnegative()).min(1).default([1]),
  simulated: z.boolean().default(false),
  timeout: z.number().positive().optional(),
});

/**
 * Runs pytest. Every test passes or is cited by a bug record, and none is skipped. A stage that declares no test
 * files runs those in {OUT}, and passes if there are none.
 */
export const unityTestChecker = defineChecker({
  name: "UnityTestChecker",
  args: argsSchema,
  async check(args, gate) {
    const { job, stage, evidence } = gate;
    const files = await declaredTests(args.test_files, stage, job);
    if (args.test_files.length > 0 && files.length === 0) {
      const patterns = args.test_files.map((pattern) => fill(pattern, job.flow.variables));
      return refuse("Write the tests of this stage. No file matches:", patterns, patterns);
    }
    if (files.length === 0 && (await testFiles(job)).length === 0) return pass("There are no tests to run.");

    const summaries: string[] = [];
    for (const seed of args.seeds) {
      const options = { seed, timeoutSeconds: args.timeout };
      const run = await (files.length > 0 ? evidence.tests(files, options) : evidence.allTests(options));
      const verdict = checkTestsRan(run, files, args.simulated, job) ?? (await checkOutcomes(run, gate));
      if (!verdict.passed) return verdict;
      summaries.push(args.seeds.length > 1 ? `Seed ${seed}: ${verdict.message}` : verdict.message);
    }
    return pass(summaries.join(" "));
  },
});

/** The seeds with which these stages run tests, and so those on which a recorded bug may show. */
export function seedsOf(stages: Stage[]): number[] {
  return [...new Set([1, ...stages.flatMap(usesIn).flatMap((args) => args.seeds)])];
}

/** Every test file of the flow: those in {OUT}, and those that a stage declares elsewhere. */
export async function allTestFiles(job: Job): Promise<string[]> {
  const declared = job.flow.stages
    .filter((stage) => !stage.skip)
    .flatMap((stage) => usesIn(stage).map((args) => declaredTests(args.test_files, stage, job)));
  return [...new Set((await Promise.all([testFiles(job), ...declared])).flat())];
}

function usesIn(stage: Stage): z.output<typeof argsSchema>[] {
  return stage.checkers.filter((use) => use.clss === unityTestChecker.name).map((use) => argsSchema.parse(use.args));
}

/** The files that match `patterns`, or with none, the stage's outputs that pytest would take for tests. */
async function declaredTests(patterns: string[], stage: Stage, { run, flow }: Job): Promise<string[]> {
  if (patterns.length > 0)
    return findFiles(
      run.workspace,
      patterns.map((pattern) => fillGlob(pattern, flow.variables)),
    );
  return (await findFiles(run.workspace, stage.outputFiles)).filter((file) => TEST_FILE.test(posix.basename(file)));
}

function checkTestsRan(run: TestRun, files: string[], simulated: boolean, job: Job): Verdict | undefined {
  if (run.errors.length > 0) return refuse("The tests do not run:", run.errors);
  const skipped = run.tests.filter((test) => test.status === "skipped").map((test) => test.id);
  if (skipped.length > 0) {
    return refuse(
      "These tests are skipped or expected to fail, and prove nothing. Make each run, or remove it:",
      skipped,
    );
  }
  const counted = run.tests.filter((test) => test.simulated || !simulated);
  if (files.length > 0 && counted.length === 0) {
    const form = simulated ? "`async def test_...(dut)` under @cocotb.test()" : "a test";
    return refuse(`No test of ${job.design.top} was found. Write ${form} in:`, files, files);
  }
  return undefined;
}

async function checkOutcomes(run: TestRun, { job, stage, evidence }: Gate): Promise<Verdict> {
  const failed = run.tests.filter((test) => test.status === "failed");
  const passed = run.tests.length - failed.length;
  if (failed.length === 0) return pass(`Tests passed: ${passed}.`);

  const { file, bugs, problems } = await evidence.bugs();
  if (problems.length > 0) return refuse(`Mend the records in ${file}:`, problems, [file]);
  const cited = new Set(bugs.flatMap((bug) => bug.failures.map((test) => test.id)));
  const unexplained = failed.filter((test) => !cited.has(test.id) || objectionTo(test, job.design));
  if (unexplained.length === 0) return pass(`Tests passed: ${passed}. Failing on recorded bugs: ${failed.length}.`);

  const ids = unexplained.map((test) => test.id);
  const citable = unexplained.find((test) => !objectionTo(test, job.design));
  const advice = [
    `No bug record explains ${ids.length} of the failing tests. Where the test or the reference model is wrong, fix it.`,
    citable && `Where the design is wrong, keep the test and cite it in ${file}, under the bug that it shows.`,
  ];
  const details = [
    await describeFailures(job, stage, unexplained),
    citable && bugs.length === 0 && loadPrompt("verify/bug-record", { test: citable.id }),
  ];
  return { ...refuse(advice.filter(Boolean).join(" "), [], ids), details: details.filter(Boolean).join("\n\n") };
}
