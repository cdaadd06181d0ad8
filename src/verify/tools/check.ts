import { z } from "zod";
import { defineTool } from "../../agent/tool";
import { attemptGate, VERDICT_LIMIT } from "./attempt";
import type { StageSession } from "./stage-session";

export const checkTool = defineTool({
  name: "Check",
  description:
    "Run the current stage's checks without closing it. Complete runs the same checks, so it need not follow a Check.",
  parameters: z.object({}),
  summaryLimit: VERDICT_LIMIT,
  repeatable: true,
  run: (_, session: StageSession) =>
    attemptGate(session, ({ message }) => {
      const data = { success: true, message };
      return { success: true, summary: JSON.stringify(data), data };
    }),
});
