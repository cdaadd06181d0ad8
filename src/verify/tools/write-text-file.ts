import { z } from "zod";
import { defineTool } from "../../agent/tool";
import { writablePath } from "../files/access";
import type { StageSession } from "./stage-session";

export const writeTextFileTool = defineTool({
  name: "WriteTextFile",
  description: "Create or replace a file in your folder, or one of the stage's output files.",
  parameters: z.object({ path: z.string(), content: z.string() }),
  async run({ path, content }, { job, stage }: StageSession) {
    const file = writablePath(job, stage, path);
    await job.files.write(file, content);
    return { success: true, summary: `Wrote ${file}.` };
  },
});
