import { z } from "zod";
import { codeBlock } from "../../protocol/markdown";
import { type Job, present } from "../job";
import type { FuzzState, Update } from "../state";
import { bulletList } from "../wording";
import { consult, describeAnalysis, modelHarness, seedsSchema } from "./consult";

const schema = z.object({
  harness: z.string().optional().describe("The whole harness file. Leave it out to keep the draft."),
  seeds: seedsSchema,
});

/** Writes the first harness, unless the user has one. */
export async function prototyper(job: Job, state: FuzzState): Promise<Update> {
  const users = await job.harnessFile.readUsers();
  if (users) return { harness: users };

  const draft = await job.subject.prototype();
  const variables = {
    analysis: describeAnalysis(present(state.analysis, "an analysis")),
    guide: job.subject.guide,
    draft: codeBlock(draft.source),
    caveats: bulletList(draft.obstacle ? [`It is unfinished. ${draft.obstacle}`] : (draft.caveats ?? [])),
  };
  const { answer, update } = await consult(job, state, { node: "prototyper", variables, schema });
  const proposed = answer?.harness?.trim() ? modelHarness(answer.harness, answer.seeds) : draft;
  const harness = proposed.source === draft.source ? { ...draft, seeds: answer?.seeds ?? [] } : proposed;
  await job.harnessFile.write(harness);
  return { ...update, harness };
}
