import { posix } from "node:path";
import { findFiles } from "../files/find";
import type { Job } from "../job";
import type { TestOptions, TestResult, TestRun } from "../simulators/results";
import { runTests } from "../simulators/run-tests";
import { escapeGlob } from "../stages/placeholders";
import { type BugReview, reviewBugs } from "./bugs";

type RunOptions = Pick<TestOptions, "seed" | "timeoutSeconds">;

/** What the simulator shows about the files as they are now. Each gate starts with none, so nothing is ever stale. */
export type Evidence = {
  /** Runs these test files, given relative to the workspace. */
  tests(files: string[], options?: RunOptions): Promise<TestRun>;
  /** Runs every test in {OUT}. */
  allTests(options?: RunOptions): Promise<TestRun>;
  bugs(): Promise<BugReview>;
};

/** Tracing is slow, so bugs get `waveforms` only where they are about to be saved. */
export function createEvidence(job: Job, { waveforms = false } = {}): Evidence {
  const { run, design } = job;
  const runs = new Map<string, TestRun>();
  let review: BugReview | undefined;

  async function tests(files: string[], { seed = 1, timeoutSeconds }: RunOptions = {}): Promise<TestRun> {
    const key = JSON.stringify([files, seed]);
    const selection = files.length > 0 ? files.map((file) => posix.relative(design.outDir, file)) : undefined;
    const result = runs.get(key) ?? (await runTests(run, design, { tests: selection, seed, timeoutSeconds }));
    runs.set(key, result);
    return result;
  }

  return {
    tests,
    allTests: async (options) => tests(await testFiles(job), options),
    async bugs() {
      const seen: TestResult[] = [...runs.values()].flatMap((each) => each.tests);
      review ??= await reviewBugs(job, seen, waveforms);
      return review;
    },
  };
}

/** The test files in {OUT}, relative to the workspace. */
export function testFiles({ run, design }: Job): Promise<string[]> {
  return findFiles(run.workspace, [`${escapeGlob(design.outDir)}/**/{test_*,*_test}.py`]);
}
