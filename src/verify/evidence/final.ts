import { isUserError } from "../../protocol/errors";
import type { Finding } from "../../protocol/findings";
import { checkTestRules } from "../checkers/test-rules";
import { allTestFiles } from "../checkers/unity-test";
import type { Job } from "../job";
import type { TestResult, TestRun } from "../simulators/results";
import type { BugRecord } from "../tags/bug-records";
import type { Bug } from "./bugs";
import { createEvidence } from "./evidence";
import { saveBug } from "./findings";
import { type MutationEvidence, scoreMutation, shortfallOf, waitsForFix } from "./mutation";
import { explainUncovered, type UncoveredLine } from "./uncovered";

const NO_MUTANTS =
  "No mutant could be made of this design, so nothing shows that the tests check it. To sign off without that, set verify.mutationGate to 0.";

export type FinalEvidence = {
  run: TestRun;
  bugs: { bug: Bug; finding: Finding }[];
  /** Records of bugs that have been fixed. */
  closed: BugRecord[];
  uncovered: UncoveredLine[];
  /** Absent unless the flow came as far as a mutation gate. */
  mutation?: MutationEvidence;
  waitsForFix: boolean;
  /** Why these results cannot be called clean, besides the bugs. */
  doubts: string[];
};

/**
 * Runs the tests once more as the flow has left them, and saves the bugs that they show. The result rests on this
 * run, not on what any gate saw earlier. Undefined if there are no tests.
 */
export async function gatherFinalEvidence(job: Job, hasMutationGate: boolean): Promise<FinalEvidence | undefined> {
  const files = await allTestFiles(job);
  if (files.length === 0) return undefined;

  const evidence = createEvidence(job, { waveforms: true });
  const run = await evidence.tests(files);
  const review = await evidence.bugs();
  const bugs: FinalEvidence["bugs"] = [];
  for (const bug of review.bugs) bugs.push({ bug, finding: await saveBug(job, bug) });

  // A bug may show only on another seed than this run's, whether or not its record is accepted.
  const reruns: TestResult[] = [];
  for (const seed of review.problems.length > 0 ? job.flow.seeds : []) {
    reruns.push(...(await evidence.tests(files, { seed })).tests);
  }
  const failures = [
    ...review.bugs.flatMap((bug) => bug.failures),
    ...reruns.filter(({ status }) => status === "failed"),
  ];
  const cited = new Set(review.bugs.flatMap((bug) => bug.failures.map(({ id }) => id)));
  const tests = run.tests.map((test) =>
    test.status === "failed" ? test : (failures.find(({ id }) => id === test.id) ?? test),
  );
  const unexplained = tests.filter((test) => test.status === "failed" && !cited.has(test.id));
  const waits = waitsForFix(job, review.bugs);
  const { mutation, doubt } = hasMutationGate ? await recheckMutation(job, run) : {};
  return {
    run: { ...run, tests },
    bugs,
    closed: review.closed,
    mutation,
    waitsForFix: waits,
    uncovered: (await explainUncovered(job, run.coverage?.uncovered ?? [])).lines,
    doubts: [
      ...(doubt && !waits ? [doubt] : []),
      ...run.errors.map((error) => `Some tests do not run: ${error}`),
      ...unexplained.map((test) => `${test.id} fails, and no bug record explains it.`),
      ...(tests.length > 0 && tests.every((test) => test.status === "skipped") ? ["Every test is skipped."] : []),
      // Where nothing fails, a record that is not borne out is of a bug that has been fixed.
      ...(unexplained.length > 0 ? review.problems : []).map(
        (problem) => `A record in ${review.file} was not accepted: ${problem}`,
      ),
    ],
  };
}

/** The gate once more, since a later stage may have weakened the tests that passed it. */
async function recheckMutation(job: Job, run: TestRun): Promise<{ mutation?: MutationEvidence; doubt?: string }> {
  const rules = await checkTestRules(job);
  if (!rules.passed) return { doubt: `The tests break the rules, so they have no mutation score. ${rules.error}` };
  try {
    const mutation = await scoreMutation(job, run);
    const isMeasured = mutation.total + mutation.waived.length > 0;
    return { mutation, doubt: isMeasured ? shortfallOf(mutation) : NO_MUTANTS };
  } catch (error) {
    // The bugs that are proved must still be reported.
    if (!isUserError(error)) throw error;
    return { doubt: `The mutation score could not be measured. ${error.message}` };
  }
}
