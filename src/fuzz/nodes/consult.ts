import { z } from "zod";
import { askForAnswer } from "../../agent/answer";
import { loadPrompt } from "../../agent/prompts";
import { codeTools } from "../../agent/tools";
import { ModelError } from "../../model/model";
import { codeBlock } from "../../protocol/markdown";
import { type Job, stepKey } from "../job";
import type { FunctionAnalysis, Harness } from "../languages/language";
import type { FuzzState, NodeName, Update } from "../state";
import { bulletList, describeSite } from "../wording";

interface Consultation<Schema extends z.ZodObject> {
  node: NodeName;
  /** For the node's prompt. */
  variables: Record<string, string | number>;
  schema: Schema;
}

/**
 * Asks the model a node's question, in that node's own conversation. `answer` is undefined if there is no model or
 * it gave none, and the node then keeps what the rules found. `update` must go into the state.
 */
export async function consult<Schema extends z.ZodObject>(
  { run, subject }: Job,
  state: FuzzState,
  { node, variables, schema }: Consultation<Schema>,
): Promise<{ answer: z.output<Schema> | undefined; update: Update }> {
  const { model, workspace } = run;
  const noted = (note: string): Update => ({ notes: [...state.notes, note] });
  if (!model || state.hasLostModel) return { answer: undefined, update: {} };
  if (workspace.isWithheld(workspace.absolute(subject.target.file))) {
    const note = `${subject.target.file} is withheld from models, so the rules did all the work.`;
    return { answer: undefined, update: noted(note) };
  }

  const question = loadPrompt(`fuzz/${node.replace("_", "-")}`, variables);
  try {
    const { answer, history } = await askForAnswer(
      { ...run, model },
      {
        key: stepKey(state),
        system: loadPrompt("fuzz/system", { target: describeSite(subject.target) }),
        tools: codeTools,
        context: run,
        history: [...(state.histories[node] ?? []), { role: "user", text: question }],
        schema,
      },
    );
    const update = answer ? {} : noted(`The model gave no answer as ${node}, so the rules did that step.`);
    return { answer, update: { ...update, histories: { ...state.histories, [node]: history } } };
  } catch (error) {
    // A model that has never answered is set up wrongly. Later, the work so far matters more than its failure.
    if (!(error instanceof ModelError) || (node === "function_analyzer" && run.usage.requests === 0)) throw error;
    const note = `The model failed as ${node}, and the rules did the rest without it. ${error.message}`;
    return { answer: undefined, update: { ...noted(note), hasLostModel: true } };
  }
}

export const seedFields = {
  seeds: z
    .array(z.string())
    .default([])
    .describe("A few whole, valid inputs for the harness, as text, for the fuzzer to start from."),
  hexSeeds: z.array(z.string()).default([]).describe("The same for binary inputs, each in hexadecimal."),
};

/** The variables of a prompt that asks about the function or for a harness. By rule, nothing is looked up for them. */
export async function briefing({ run, subject }: Job, analysis: FunctionAnalysis): Promise<Record<string, string>> {
  return {
    analysis: describeAnalysis(analysis),
    reference: run.model ? await subject.reference() : "",
    guide: `${subject.guide}\n\n${loadPrompt("fuzz/techniques")}`,
  };
}

export function describeAnalysis(analysis: FunctionAnalysis): string {
  return loadPrompt("fuzz/analysis", {
    signature: analysis.signature,
    visibility: analysis.visibility,
    source: codeBlock(analysis.source),
    preconditions: bulletList(analysis.preconditions),
    ownership: bulletList(analysis.ownership),
    setup: bulletList(analysis.setup),
    callers: bulletList(analysis.callers.map(describeSite)),
  });
}

/** A model's harness, in the form that a file has. Models fence code even when asked not to. */
export function modelHarness(
  text: string,
  { seeds = [], hexSeeds = [] }: Pick<Harness, "seeds" | "hexSeeds">,
): Harness {
  const source = /^\s*```\w*\r?\n([\s\S]*?)```\s*$/.exec(text)?.[1] ?? text;
  return { source: `${source.replace(/\r\n?/g, "\n").trim()}\n`, origin: "model", repairs: [], seeds, hexSeeds };
}
