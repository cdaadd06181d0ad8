import { z } from "zod";
import type { Job } from "../job";
import type { FuzzState, Update } from "../state";
import { briefing, consult } from "./consult";

const schema = z.object({
  preconditions: z.array(z.string()).default([]).describe("What a caller must ensure, each with its source."),
  ownership: z.array(z.string()).default([]).describe("Who frees each argument and result, and with what."),
  setup: z.array(z.string()).default([]).describe("The calls needed before and after, in order."),
});

/** Finds out how the function is meant to be called. */
export async function functionAnalyzer(job: Job, state: FuzzState): Promise<Update> {
  const found = await job.subject.analyze();
  const variables = await briefing(job, found);
  const { answer, update } = await consult(job, state, { node: "function_analyzer", variables, schema });
  const joined = (key: keyof typeof schema.shape) => [...new Set([...found[key], ...(answer?.[key] ?? [])])];
  return {
    ...update,
    analysis: {
      ...found,
      preconditions: joined("preconditions"),
      ownership: joined("ownership"),
      setup: joined("setup"),
    },
  };
}
