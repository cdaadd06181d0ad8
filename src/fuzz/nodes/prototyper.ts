import { z } from "zod";
import { codeBlock } from "../../protocol/markdown";
import { type Job, present } from "../job";
import type { FuzzState, Update } from "../state";
import { bulletList } from "../wording";
import { briefing, consult, modelHarness, seedFields } from "./consult";

const schema = z.object({
  harness: z.string().optional().describe("The whole harness file. Leave it out to keep the draft."),
  ...seedFields,
});

/** Writes the first harness, unless the user has one. */
export async function prototyper(job: Job, state: FuzzState): Promise<Update> {
  const users = await job.harnessFile.readUsers();
  if (users) return { harness: users };

  const draft = await job.subject.prototype();
  const variables = {
    ...(await briefing(job, present(state.analysis, "an analysis"))),
    draft: codeBlock(draft.source),
    caveats: bulletList(draft.obstacle ? [`It is unfinished. ${draft.obstacle}`] : (draft.caveats ?? [])),
  };
  const { answer, update } = await consult(job, state, { node: "prototyper", variables, schema });
  const proposed = answer?.harness?.trim() ? modelHarness(answer.harness, answer) : draft;
  const harness =
    proposed.source === draft.source
      ? { ...draft, seeds: answer?.seeds ?? [], hexSeeds: answer?.hexSeeds ?? [] }
      : proposed;
  await job.harnessFile.write(harness);
  return { ...update, harness };
}
