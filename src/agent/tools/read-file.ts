import { statSync } from "node:fs";
import { z } from "zod";
import { UserError } from "../../protocol/errors";
import { defineTool } from "../tool";
import type { CodeToolContext } from "./context";
import { existingPath } from "./suggestions";

const MOST_LINES = 2000;
const LONGEST_LINE = 2000;

export const readFile = defineTool({
  name: "read_file",
  description: "Read a text file as numbered lines. Give a range for a long file.",
  parameters: z.object({
    path: z.string().min(1).describe("Relative to the workspace"),
    startLine: z.number().int().min(0).optional().describe("From 1"),
    endLine: z.number().int().min(1).optional().describe("Inclusive"),
  }),
  summaryLimit: 16_000,
  async run({ path, startLine, endLine }, { workspace }: CodeToolContext, { signal }) {
    const absolute = await existingPath(workspace, path, signal);
    const name = workspace.relative(absolute);
    if (statSync(absolute, { throwIfNoEntry: false })?.isDirectory()) {
      throw new UserError(`${name} is a folder. List it with find_file ${JSON.stringify({ pattern: `${name}/*` })}.`);
    }
    const text = await workspace.readText(absolute);
    if (text === "") return { success: true, summary: `${name} is empty.`, data: { path: name, totalLines: 0, text } };

    const lines = text.replace(/\n$/, "").split("\n");
    const first = startLine || 1;
    if (first > lines.length || (endLine !== undefined && endLine < first)) {
      throw new UserError(
        `${name} has lines 1-${lines.length}. Give a startLine among them, and no endLine before it.`,
      );
    }
    const wanted = Math.min(endLine ?? lines.length, lines.length);
    const last = Math.min(wanted, first + MOST_LINES - 1);
    const shown = lines.slice(first - 1, last);
    const summary = [
      `${name}, lines ${first}-${last} of ${lines.length}`,
      ...shown.map((line, index) => `${first + index}\t${shorten(line)}`),
      ...(last < wanted ? [`[One call reads ${MOST_LINES} lines. Go on with startLine ${last + 1}.]`] : []),
    ].join("\n");
    const data = { path: name, startLine: first, endLine: last, totalLines: lines.length, text: shown.join("\n") };
    return { success: true, summary, data };
  },
});

function shorten(line: string): string {
  const excess = line.length - LONGEST_LINE;
  return excess > 0 ? `${line.slice(0, LONGEST_LINE)}… [${excess} more characters; grep_file searches them]` : line;
}
