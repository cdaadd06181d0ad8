import { z } from "zod";
import { defineTool } from "../../agent/tool";
import { allTestFiles } from "../checkers/unity-test";
import { testsByCheckpoint } from "../evidence/checkpoints";
import { describeFailures } from "../evidence/failures";
import { runNamedTests, withinOut } from "../evidence/selection";
import { VERDICT_LIMIT } from "./attempt";
import type { StageSession } from "./stage-session";

export const runTestCasesTool = defineTool({
  name: "RunTestCases",
  description:
    "Simulate tests. Returns each result, the ports around each failure, and coverage. It does not count as a check.",
  parameters: z.object({
    tests: z.array(z.string()).optional().describe("Files or file.py::test_name. All tests by default."),
    seed: z.int().nonnegative().optional(),
  }),
  summaryLimit: VERDICT_LIMIT,
  async run({ tests = [], seed }, { job, stage }: StageSession) {
    const { workspace } = job.run;
    const names = (tests.length > 0 ? tests : await allTestFiles(job)).map((name) => withinOut(name, job));
    if (names.length === 0) return { success: true, summary: `There are no tests in ${job.design.outDir}.`, data: [] };
    for (const name of names) workspace.confine(`${job.design.outDir}/${name.replace(/::.*/, "")}`);
    const run = await runNamedTests(job, names, seed);

    const failed = run.tests.filter((test) => test.status === "failed");
    const checkpoints = [...testsByCheckpoint(run)];
    const missed = checkpoints.filter(([, hitBy]) => hitBy.length === 0).map(([path]) => path);
    const lines = [
      ...run.errors,
      run.tests.length + run.errors.length === 0 && `There are no tests in ${names.join(", ")}.`,
      ...run.tests.filter((test) => test.status !== "failed").map((test) => `${test.status.toUpperCase()} ${test.id}`),
      failed.length > 0 && (await describeFailures(job, stage, failed)),
      run.coverage && `Lines run: ${run.coverage.lines.covered} of ${run.coverage.lines.total}.`,
      run.coverage &&
        checkpoints.length > 0 &&
        `Checkpoints hit: ${checkpoints.length - missed.length} of ${checkpoints.length}.`,
      run.coverage && missed.length > 0 && `Checkpoints not hit: ${missed.join(", ")}`,
    ];
    const data = run.tests.map(({ id, status }) => ({ id, status }));
    return { success: run.errors.length === 0, summary: lines.filter(Boolean).join("\n"), data };
  },
});
