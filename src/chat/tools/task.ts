import { z } from "zod";
import type { AgentEnvironment } from "../../agent/generate";
import { runAgent } from "../../agent/loop";
import { defineTool } from "../../agent/tool";
import { type ReadingContext, readingTools } from "./reading-tools";

const MAX_ROUNDS = 40;

/** What it takes to start another agent. */
export interface Delegation {
  environment: AgentEnvironment;
  taskPrompt: string;
}

export const task = defineTool({
  name: "task",
  description:
    "Hand a question that needs much reading to another agent with the read-only tools. It sees only the question, and you get only its answer.",
  parameters: z.object({ question: z.string().min(1) }),
  readOnly: true,
  async run({ question }, context: ReadingContext & Delegation, { stream }) {
    const { end, text, cutShort } = await runAgent(
      { ...context.environment, stream },
      {
        key: "task",
        system: context.taskPrompt,
        tools: readingTools,
        context,
        history: [{ role: "user", text: question }],
        maxRounds: MAX_ROUNDS,
      },
    );
    if (end === "answered" && text.trim())
      return { success: true, summary: cutShort ? `${text}\n[The answer was cut short here.]` : text };
    return { success: false, summary: "The agent found no answer. Ask something narrower, or look yourself." };
  },
});
