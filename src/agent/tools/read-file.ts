import { z } from "zod";
import { commentStart } from "../../code/chunks";
import type { CodeSymbol } from "../../code/outline";
import { UserError } from "../../protocol/errors";
import { isFolder } from "../../workspace/file-kinds";
import { defineTool } from "../tool";
import type { CodeToolContext } from "./context";
import { didYouMean, existingPath, nearNames } from "./suggestions";

const MOST_LINES = 2000;
const LONGEST_LINE = 2000;

export const readFile = defineTool({
  name: "read_file",
  description: "Read a text file as numbered lines. Give a range for a long file.",
  parameters: z.object({
    path: z.string().min(1).describe("Relative to the workspace"),
    startLine: z.number().int().min(1).optional().describe("From 1"),
    endLine: z.number().int().min(1).optional().describe("Inclusive"),
    symbol: z.string().optional().describe("A definition to read, in place of a range"),
  }),
  summaryLimit: 16_000,
  async run({ path, symbol, ...range }, { workspace, code }: CodeToolContext, { signal }) {
    const absolute = await existingPath(workspace, path, signal);
    const name = workspace.relative(absolute);
    if (isFolder(absolute)) {
      throw new UserError(`${name} is a folder. List it with find_file ${JSON.stringify({ pattern: `${name}/*` })}.`);
    }
    const text = await workspace.readText(absolute);
    if (text === "") return { success: true, summary: `${name} is empty.`, data: { path: name, totalLines: 0, text } };

    const lines = text.replace(/\n$/, "").split("\n");
    const [definition, ...others] = symbol ? definitionsOf(symbol, await code.symbolsIn(absolute), name) : [];
    const first = definition ? commentStart(lines, definition.line - 1) + 1 : (range.startLine ?? 1);
    const endLine = definition?.endLine ?? range.endLine;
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
      ...others.map((other) => `[${other.qualifiedName} is also defined at lines ${other.line}-${other.endLine}.]`),
    ].join("\n");
    const data = { path: name, startLine: first, endLine: last, totalLines: lines.length, text: shown.join("\n") };
    return { success: true, summary, data };
  },
});

function definitionsOf(wanted: string, symbols: CodeSymbol[], file: string): CodeSymbol[] {
  const dotted = (name: string) => `.${name.replaceAll("::", ".")}`;
  const found = symbols.filter(({ qualifiedName }) => dotted(qualifiedName).endsWith(dotted(wanted)));
  if (found.length > 0) return found;
  const near = nearNames(
    wanted,
    symbols.map(({ name }) => name),
  );
  throw new UserError(`${file} does not define ${wanted}. ${didYouMean(near, "Find its file with semantic_search.")}`);
}

function shorten(line: string): string {
  const excess = line.length - LONGEST_LINE;
  return excess > 0 ? `${line.slice(0, LONGEST_LINE)}… [${excess} more characters; grep_file searches them]` : line;
}
