import { z } from "zod";
import { defineTool } from "../../agent/tool";
import { describeRun } from "../fixes/evidence-text";
import type { Turn } from "../turn";

export const verifyModule = defineTool({
  name: "verify_module",
  description:
    "Simulate a Verilog module and save each bug as a finding. It checks resets and handshakes; with functional, it also writes tests from the specification, which takes long.",
  parameters: z.object({
    source: z.string().min(1).describe("File, filelist or folder"),
    top: z.string().optional(),
    spec: z.string().optional(),
    functional: z.boolean().optional(),
  }),
  async run({ source, top, spec, functional }, turn: Turn, { stream, nested = stream }) {
    const { workspace } = turn;
    const request = {
      source: workspace.confine(source),
      top: top || undefined,
      spec: spec ? workspace.confine(spec) : undefined,
    };
    const model = functional ? turn.model : undefined;
    const report = await turn.modes.verify({ ...turn, model, stream: nested }, request);
    turn.fixes.ran(report);
    return { success: true, summary: await describeRun(workspace, report), data: report };
  },
});
