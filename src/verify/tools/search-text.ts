import { z } from "zod";
import { defineTool } from "../../agent/tool";
import { rtlFiles } from "../design/design";
import { isGenerated, isReadable } from "../files/access";
import { findFiles, readIfPresent } from "../files/find";
import { escapeGlob } from "../stages/placeholders";
import type { StageSession } from "./stage-session";

const MAX_RESULTS = 100;
const MAX_LINE_LENGTH = 200;

export const searchTextTool = defineTool({
  name: "SearchText",
  description: "Find the lines that hold some text, ignoring case. With no text, list the files instead.",
  parameters: z.object({
    text: z.string().optional().describe("Plain text, not a pattern."),
    path: z
      .string()
      .optional()
      .describe("A file, folder or glob. By default the RTL, the specification and your folder."),
  }),
  async run({ text, path }, { job, stage }: StageSession, { signal }) {
    const { workspace } = job.run;
    if (path) workspace.confine(path);
    const usual = [...rtlFiles(job.design), job.specification.file ?? [], job.design.outDir].flat().map(escapeGlob);
    const found = await findFiles(workspace, path ? [path] : usual);
    const files = found.filter((file) => (path || !isGenerated(job, file)) && isReadable(job, stage, file));

    const results = text ? [] : files;
    for (const file of text ? files : []) {
      signal.throwIfAborted();
      if (results.length > MAX_RESULTS) break;
      const lines = (await readIfPresent(workspace, file).catch(() => undefined))?.split("\n") ?? [];
      lines.forEach((line, index) => {
        if (text && line.toLowerCase().includes(text.toLowerCase())) {
          results.push(`${file}:${index + 1}: ${line.trim().slice(0, MAX_LINE_LENGTH)}`);
        }
      });
    }
    const more = results.length > MAX_RESULTS ? ["[There are more. Narrow the search.]"] : [];
    return { success: true, summary: [...results.slice(0, MAX_RESULTS), ...more].join("\n") || "Nothing was found." };
  },
});
