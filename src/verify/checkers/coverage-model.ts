import { z } from "zod";
import { readCheckpointList } from "../evidence/checkpoints";
import { defineChecker, type Gate, pass, refuse, type Verdict } from "./checker";

/** coverage_model.py declares exactly the checkpoints that checkpoints.md lists. */
export const coverageModelChecker = defineChecker({
  name: "CoverageModelChecker",
  args: z.strictObject({}),
  check: (_, gate) => checkCoverageModel(gate),
});

export async function checkCoverageModel({ job, evidence }: Gate): Promise<Verdict> {
  const { file, paths, problems } = await readCheckpointList(job);
  if (problems.length > 0) return refuse(`Mend the tags in ${file}:`, problems, [file]);

  const model = `${job.design.outDir}/coverage_model.py`;
  const { checkpoints: declared, errors, tests } = await evidence.allTests();
  // A condition that raises, say on a misspelt port, shows as a crash in every test that samples it.
  const crash = tests.find(({ failure }) => failure?.kind === "crash" && failure.at?.file === model)?.failure;
  const broken = crash ? [`${model}:${crash.at?.line}: ${crash.message}`] : errors;
  if (broken.length > 0) return refuse("The coverage model or a test does not run:", broken, [model]);

  const differences = [
    ...paths.filter((path) => !declared.includes(path)).map((path) => `${path} has no checkpoint(...) call`),
    ...declared.filter((path) => !paths.includes(path)).map((path) => `${path} is not listed in ${file}`),
  ];
  if (differences.length > 0) return refuse(`Make ${model} and ${file} agree:`, differences, [model]);
  return pass(`${model} has a condition for each of the ${paths.length} checkpoints.`);
}
