import { z } from "zod";
import type { SearchHit } from "../../code/word-index";
import { termsOf } from "../../code/words";
import { defineTool } from "../tool";
import type { CodeToolContext } from "./context";
import { skippedNote } from "./suggestions";

const EXCERPT_LINES = 5;
const LONGEST_LINE = 240;

export const semanticSearch = defineTool({
  name: "semantic_search",
  description: "Find the functions, classes, modules and document sections that best match some words or names.",
  parameters: z.object({
    query: z.string().trim().min(1).max(2000),
    topK: z.number().int().min(1).max(100).default(8),
  }),
  async run({ query, topK }, { workspace, code }: CodeToolContext, { signal }) {
    const { hits, skipped } = await code.search(query, topK, signal);
    const results = [];
    for (const hit of hits) {
      const { path, line, endLine, name, kind, score } = hit;
      const excerpt = excerptOf(hit, await workspace.readText(path));
      results.push({ path, line, endLine, name, kind, score: Number(score.toFixed(2)), excerpt });
    }
    const entries = results.map(({ path, line, endLine, name, kind, excerpt }) =>
      [`${path}:${line}-${endLine}${name && ` ${kind} ${name}`}`, excerpt].join("\n"),
    );
    const nothing = "Nothing matches those words. Try words that the code itself would use, or grep_file.";
    const summary = [...(entries.length > 0 ? entries : [nothing]), ...skippedNote(skipped)].join("\n\n");
    return { success: true, summary, data: { results, skipped } };
  },
});

/** The first line, and those that hold the most of the matched terms. */
function excerptOf({ line, endLine, terms }: SearchHit, text: string): string {
  const weigh = (content: string) => new Set(termsOf(content).filter((term) => terms.includes(term))).size;
  return text
    .split("\n", endLine)
    .slice(line - 1)
    .map((content, index) => ({
      number: line + index,
      content,
      weight: index === 0 ? terms.length + 1 : weigh(content),
    }))
    .filter(({ content }) => /[\p{L}\d]/u.test(content))
    .sort((a, b) => b.weight - a.weight)
    .slice(0, EXCERPT_LINES)
    .sort((a, b) => a.number - b.number)
    .map(({ number, content }) => `  ${number}\t${shorten(content.trim())}`)
    .join("\n");
}

function shorten(line: string): string {
  return line.length > LONGEST_LINE ? `${line.slice(0, LONGEST_LINE).replace(/\w{1,30}$/, "")}…` : line;
}
