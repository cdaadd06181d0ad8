import { z } from "zod";
import { defineTool } from "../../agent/tool";
import { positionOf } from "../tips";
import { attemptGate, VERDICT_LIMIT } from "./attempt";
import { endingOf, type StageSession } from "./stage-session";

/** Ends the agent's turn on a pass. The graph then saves the progress, and adds the next stage's tips to this result. */
export const completeTool = defineTool({
  name: "Complete",
  description:
    "Run the current stage's checks. On a pass it closes the stage and gives you the next; otherwise it says what to mend.",
  parameters: z.object({}),
  summaryLimit: VERDICT_LIMIT,
  repeatable: true,
  run: (_, session: StageSession) =>
    attemptGate(session, (verdict) => {
      const { message, question } = verdict;
      session.ending = endingOf(verdict);
      const stage = `Stage ${positionOf(session.job, session.stage)}`;
      const summary = question ? `${stage} now waits for the user's approval.` : `${stage} is complete. ${message}`;
      return { success: true, summary, stop: true };
    }),
});
