import type { z } from "zod";
import type { ModelMessage } from "../protocol/transcript";
import type { AgentEnvironment } from "./generate";
import { type AgentConfig, runAgent } from "./loop";
import { loadPrompt } from "./prompts";
import { defineTool } from "./tool";

const DEFAULT_ROUNDS = 20;
const NUDGES = 2;

export interface Question<Context, Schema extends z.ZodObject> extends Omit<AgentConfig<Context>, "nudge"> {
  /** Becomes the parameters of the `submit_answer` tool. Describe each field. */
  schema: Schema;
  /** What is wrong with an answer that fits the schema. The model is told, and answers again. */
  reject?(answer: z.output<Schema>): string | undefined | Promise<string | undefined>;
}

/** Runs an agent until it gives an answer that fits a schema. `answer` is undefined if it never does. */
export async function askForAnswer<Context, Schema extends z.ZodObject>(
  environment: AgentEnvironment,
  { schema, reject, ...config }: Question<Context, Schema>,
): Promise<{ answer: z.output<Schema> | undefined; history: ModelMessage[] }> {
  let answer: z.output<Schema> | undefined;
  const submit = defineTool({
    name: "submit_answer",
    description: "Give your final answer. This ends your turn.",
    parameters: schema,
    async run(args) {
      const objection = await reject?.(args);
      if (objection) return { success: false, summary: objection };
      answer = args;
      return { success: true, summary: "Answer received.", stop: true };
    },
  });
  const { history } = await runAgent(environment, {
    maxRounds: DEFAULT_ROUNDS,
    ...config,
    tools: [...config.tools, submit],
    nudge: { text: loadPrompt("agent/submit-reminder"), times: NUDGES },
  });
  return { answer, history };
}
