import { z } from "zod";
import { codeBlock } from "../../protocol/markdown";
import { cutText } from "../../session/stream";
import { type Job, LEAST_SECONDS, present } from "../job";
import type { Problem } from "../languages/language";
import { type FuzzState, NO_RUN, type Update } from "../state";
import { briefing, consult, modelHarness, seedFields } from "./consult";

const EVIDENCE_LIMIT = 8000;

const schema = z.object({
  harness: z.string().optional().describe("The whole new harness file. Leave it out if you cannot improve it."),
  ...seedFields,
});

function findProblem({ built, run, contextAnalysis, coverageAnalysis }: FuzzState): [Problem, string] {
  if (built?.ok === false) return ["build", `${built.reason}\n\n${built.log}`];
  if (run?.status === "crashed") return ["crash", `${contextAnalysis?.reason}\n\n${run.crash.report}`];
  if (run?.status === "failed") return ["run", run.reason];
  return ["coverage", coverageAnalysis?.advice ?? ""];
}

/** Repairs the harness after a failed build, a failed run, a crash of its own making, or advice on coverage. */
export async function enhancer(job: Job, state: FuzzState): Promise<Update> {
  const { subject, harnessFile } = job;
  const current = present(state.harness, "a harness");
  if (current.origin === "user") return { stalled: true };

  const [problem, evidence] = findProblem(state);
  const crash = state.crashAnalysis?.replayed ?? (state.run?.status === "crashed" ? state.run.crash : undefined);
  const repaired = await subject.repair(current, problem, crash);
  const variables = {
    problem,
    evidence: codeBlock(cutText(evidence, EVIDENCE_LIMIT)),
    harness: codeBlock(current.source),
    repair: repaired ? codeBlock(repaired.source) : "None.",
    ...(await briefing(job, present(state.analysis, "an analysis"))),
  };
  const { answer, update } = await consult(job, state, { node: "enhancer", variables, schema });
  const seeds = {
    seeds: [...(current.seeds ?? []), ...(answer?.seeds ?? [])],
    hexSeeds: [...(current.hexSeeds ?? []), ...(answer?.hexSeeds ?? [])],
  };
  const proposed = answer?.harness?.trim() ? modelHarness(answer.harness, seeds) : undefined;
  const isNew = proposed && proposed.source !== current.source && proposed.source !== repaired?.source;
  const harness = isNew ? proposed : repaired;
  if (!harness || harness.source === current.source) return { ...update, stalled: true };

  await harnessFile.write(harness);
  // A faulty harness must not leave its repair with no time to show that it works.
  const secondsLeft = state.best ? state.secondsLeft : Math.max(state.secondsLeft, LEAST_SECONDS);
  return { ...update, ...NO_RUN, harness, built: undefined, retries: state.retries + 1, secondsLeft };
}
