import { z } from "zod";
import { defineTool } from "../../agent/tool";
import { describeRun } from "../fixes/evidence-text";
import type { Turn } from "../turn";

export const fuzzFunction = defineTool({
  name: "fuzz_function",
  description:
    "Fuzz a C, C++, Python, JavaScript or TypeScript function, and save each crash as a finding. Prefer a public entry point.",
  parameters: z.object({
    file: z.string().min(1),
    function: z.string().optional(),
    seconds: z.number().positive().max(3600).optional(),
    guided: z.boolean().optional().describe("Have a model write the harness, if a plain run reached little"),
  }),
  async run({ file, function: name, seconds, guided }, turn: Turn, { stream, nested = stream }) {
    const request = { file: turn.workspace.confine(file), function: name || undefined, time: seconds };
    const report = await turn.modes.fuzz({ ...turn, model: guided ? turn.model : undefined, stream: nested }, request);
    turn.fixes.ran(report);
    return { success: true, summary: await describeRun(turn.workspace, report), data: report };
  },
});
