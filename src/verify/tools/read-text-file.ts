import { z } from "zod";
import { defineTool } from "../../agent/tool";
import { cutText } from "../../session/stream";
import { readText } from "../../workspace/text";
import { readablePath } from "../files/access";
import { recordRead } from "../stages/progress";
import type { StageSession } from "./stage-session";

const PAGE_LENGTH = 30_000;

export const readTextFileTool = defineTool({
  name: "ReadTextFile",
  description: "Read a text file, with line numbers.",
  parameters: z.object({
    path: z.string(),
    start_line: z.int().positive().optional(),
    line_count: z.int().positive().optional(),
  }),
  summaryLimit: PAGE_LENGTH + 200,
  async run({ path, start_line: start = 1, line_count: count }, session: StageSession) {
    const file = readablePath(session.job, session.stage, path);
    // A reference file that turns out to be binary must not hold the stage up for ever.
    session.progress = recordRead(session.progress, file);
    const lines = (await readText(session.job.run.workspace.absolute(file), file)).replace(/\n$/, "").split("\n");
    if (start > lines.length) return { success: false, summary: `${file} has only ${lines.length} lines.` };

    const wanted = lines.slice(start - 1, count && start - 1 + count).map((line, index) => `${start + index}\t${line}`);
    const page = cutText(wanted.join("\n"), PAGE_LENGTH);
    const next = start + page.split("\n").length;
    const more = next <= lines.length ? `\n[${lines.length} lines in all. Go on with start_line ${next}.]` : "";
    return { success: true, summary: page + more };
  },
});
