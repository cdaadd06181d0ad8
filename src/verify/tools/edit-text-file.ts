import { z } from "zod";
import { defineTool } from "../../agent/tool";
import { readText } from "../../workspace/text";
import { readablePath, writablePath } from "../files/access";
import type { StageSession } from "./stage-session";

export const editTextFileTool = defineTool({
  name: "EditTextFile",
  description: "Replace one piece of text in a file that you may write.",
  parameters: z.object({
    path: z.string(),
    old_text: z.string().min(1).describe("Must occur exactly once. Without line numbers."),
    new_text: z.string(),
  }),
  async run({ path, old_text: oldText, new_text: newText }, { job, stage }: StageSession) {
    const file = readablePath(job, stage, writablePath(job, stage, path));
    const pieces = (await readText(job.run.workspace.absolute(file), file)).split(oldText);
    if (pieces.length !== 2) {
      const fix =
        pieces.length === 1 ? "Read the file and copy the text exactly." : "Include more of the text around it.";
      return { success: false, summary: `old_text occurs ${pieces.length - 1} times in ${file}. ${fix}` };
    }
    await job.files.write(file, pieces.join(newText));
    return { success: true, summary: `Edited ${file}.` };
  },
});
