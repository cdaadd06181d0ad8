import type { Finding } from "../../protocol/findings";
import { allTestFiles } from "../checkers/unity-test";
import type { Job } from "../job";
import type { TestRun } from "../simulators/results";
import type { Bug } from "./bugs";
import { createEvidence } from "./evidence";
import { saveBug } from "./findings";
import { explainUncovered, type UncoveredLine } from "./uncovered";

export type FinalEvidence = {
  run: TestRun;
  bugs: { bug: Bug; finding: Finding }[];
  uncovered: UncoveredLine[];
  /** Why these results cannot be called clean, besides the bugs. */
  doubts: string[];
};

/**
 * Runs the tests once more as the flow has left them, and saves the bugs that they show. The result rests on this
 * run, not on what any gate saw earlier. Undefined if there are no tests.
 */
export async function gatherFinalEvidence(job: Job): Promise<FinalEvidence | undefined> {
  const files = await allTestFiles(job);
  if (files.length === 0) return undefined;

  const evidence = createEvidence(job, { waveforms: true });
  const run = await evidence.tests(files);
  const review = await evidence.bugs();
  const bugs: FinalEvidence["bugs"] = [];
  for (const bug of review.bugs) bugs.push({ bug, finding: await saveBug(job, bug) });

  // A bug may show only on another seed than this run's.
  const cited = new Map(review.bugs.flatMap((bug) => bug.failures.map((test) => [test.id, test] as const)));
  const tests = run.tests.map((test) => (test.status === "failed" ? test : (cited.get(test.id) ?? test)));
  const unexplained = tests.filter((test) => test.status === "failed" && !cited.has(test.id));
  return {
    run: { ...run, tests },
    bugs,
    uncovered: (await explainUncovered(job, run.coverage?.uncovered ?? [])).lines,
    doubts: [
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
