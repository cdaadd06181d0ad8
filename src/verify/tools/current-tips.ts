import { z } from "zod";
import { defineTool } from "../../agent/tool";
import { stageTips } from "../tips";
import type { StageSession } from "./stage-session";

export const currentTipsTool = defineTool({
  name: "CurrentTips",
  description:
    "Show the mission, the current stage with its task and files, and the progress. Each stage opens with this, so call it only to see it again.",
  parameters: z.object({}),
  summaryLimit: 60_000,
  async run(_, { job, stage, news }: StageSession) {
    return { success: true, summary: [(await stageTips(job, stage)).text, ...news].join("\n\n") };
  },
});
