import { z } from "zod";
import type { SearchResult } from "../../code/code-index";
import type { EmbeddingHost } from "../../code/embedding/embedder";
import type { SearchHit } from "../../code/search/ranking";
import { termsOf, termsOfQuery } from "../../code/words";
import type { Workspace } from "../../workspace/workspace";
import { defineTool, type ToolOutcome } from "../tool";
import type { CodeToolContext } from "./context";
import { skippedNote } from "./suggestions";

const EXCERPT_LINES = 5;
const LONGEST_LINE = 240;
const NOTHING = "Nothing matches those words. Try words that the code itself would use, or grep_file.";

const SEARCH = {
  name: "semantic_search",
  description: "Find the functions, classes, modules and document sections that best match a description or name.",
  parameters: z.object({
    query: z.string().trim().min(1).max(2000),
    topK: z.number().int().min(1).max(100).default(8),
  }),
};

export const semanticSearch = defineTool({
  ...SEARCH,
  async run({ query, topK }, { workspace, code, host }: CodeToolContext & { host: EmbeddingHost }, { signal }) {
    return describe(await code.search(query, topK, signal, host), query, workspace);
  },
});

/** The same tool by words alone. It asks the user nothing, and no embedding takes time from a fuzzer or a simulator. */
export const wordSearch = defineTool({
  ...SEARCH,
  async run({ query, topK }, { workspace, code }: CodeToolContext, { signal }) {
    return describe(await code.search(query, topK, signal), query, workspace);
  },
});

async function describe(found: SearchResult, query: string, workspace: Workspace): Promise<ToolOutcome> {
  const { hits, skipped, indexed, embedded } = found;
  const terms = termsOfQuery(query);
  const paths = [...new Set(hits.map(({ path }) => path))];
  const texts = await Promise.all(paths.map((path) => workspace.readText(path)));
  const results = hits.map((hit) => {
    const { path, line, endLine, name, kind, score } = hit;
    const excerpt = excerptOf(hit, terms, texts[paths.indexOf(path)] ?? "");
    return { path, line, endLine, name, kind, score: Number(score.toFixed(2)), excerpt };
  });
  const entries = results.map(({ path, line, endLine, name, kind, excerpt }) =>
    [`${path}:${line}-${endLine}${name && ` ${kind} ${name}`}`, excerpt].join("\n"),
  );
  const notes = [...progressNotes(found), ...skippedNote(skipped)];
  const summary = [...(entries.length > 0 ? entries : [NOTHING]), ...notes].join("\n\n");
  return { success: true, summary, data: { results, skipped, indexed, embedded } };
}

function progressNotes({ indexed, embedded, whyByWords }: SearchResult): string[] {
  const notes = whyByWords ? [`Ranked by words alone. ${whyByWords}`] : [];
  if (indexed.done < indexed.total) {
    notes.push(`Still indexing: ${indexed.done} of ${indexed.total} files were searched, the likeliest first.`);
  }
  if (embedded && embedded.done < embedded.total) {
    notes.push(
      `Still embedding: ${embedded.done} of ${embedded.total} passages were ranked by meaning, the rest by words.`,
    );
  }
  return notes;
}

/** The first line, and those that hold the most of the matched terms. */
function excerptOf({ line, endLine }: SearchHit, terms: string[], text: string): string {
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
