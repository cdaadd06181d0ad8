import { z } from "zod";
import { defineTool } from "../../agent/tool";
import { listFindings } from "../../run/findings";
import { describeFinding, describeReplay } from "../fixes/evidence-text";
import type { Turn } from "../turn";

export const replayFinding = defineTool({
  name: "replay_finding",
  description: "Run a finding's saved input or test on the code as it is now. Without dir, list the saved findings.",
  parameters: z.object({ dir: z.string().optional() }),
  async run({ dir }, turn: Turn, { stream, nested = stream }) {
    if (!dir) {
      const findings = (await listFindings(turn.workspace)).map(({ finding }) => finding);
      return { success: true, summary: findings.map(describeFinding).join("\n") || "No finding is saved." };
    }
    const report = await turn.modes.replay({ ...turn, stream: nested }, turn.workspace.confine(dir));
    turn.fixes.replayed(report);
    return { success: true, summary: describeReplay(report), data: report };
  },
});
