import { z } from "zod";
import { changesHowTestsRun, isGenerated } from "../files/access";
import { findFiles } from "../files/find";
import type { Job } from "../job";
import { escapeGlob } from "../stages/placeholders";
import { defineChecker, pass, refuse, usesChecker, type Verdict } from "./checker";
import { runPythonCheck } from "./python-check";

/** The Python that the agent wrote checks something in each test, and reaches nothing but the design's ports. */
export const testRulesChecker = defineChecker({
  name: "TestRulesChecker",
  args: z.strictObject({}),
  check: (_, { job }) => checkTestRules(job),
});

export async function checkTestRules(job: Job): Promise<Verdict> {
  const { outDir, ports } = job.design;
  const files = await agentsFiles(job);
  const planted = files.filter((file) => changesHowTestsRun(job, file));
  if (planted.length > 0)
    return refuse("These files would change how the tests are run. Remove them:", planted, planted);

  const directions = ports.flatMap(({ name, pythonName, direction }) =>
    [name, pythonName].map((each) => [each, direction]),
  );
  const python = files.filter((file) => file.endsWith(".py"));
  // Named here, since that checker imports this one.
  const hasMutationGate = job.flow.stages.some((stage) => usesChecker(stage, { name: "MutationChecker" }));
  const reach = [hasMutationGate ? "strict" : "plain", JSON.stringify(Object.fromEntries(directions))];
  const problems = [
    ...(await runPythonCheck(job, "check_test_rules.py", [outDir, ...python])),
    ...(await runPythonCheck(job, "check_test_reach.py", [...reach, ...python])),
  ].sort((a, b) => a.localeCompare(b, "en", { numeric: true }));
  return problems.length > 0 ? refuse("Mend these lines:", problems) : pass("The tests keep to the rules.");
}

/** The user's own tests may do as they please. An outside agent can write files unseen, so with one, all are taken for its. */
async function agentsFiles(job: Job): Promise<string[]> {
  const ours = await job.files.ours();
  if (job.agent !== "outside") return ours;
  const inOut = await findFiles(job.run.workspace, [`${escapeGlob(job.design.outDir)}/**/*`]);
  return [...new Set([...ours, ...inOut.filter((file) => !isGenerated(job, file))])];
}
