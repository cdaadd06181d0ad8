import MarkdownIt from "markdown-it";
import { hashOf } from "../workspace/hash";
import { quotes, type Specification } from "./specification";

/** A list item, a table row or a sentence of the specification. Its id follows its words, not its place. */
export type Statement = { id: string; text: string };

type Passage = { text: string; isStatement: boolean };

const STATEMENT_ID = /\bS-[0-9a-f]{5}\b/g;
const SENTENCE_END = /(?<=[.!?])(?<!\b(?:e\.g|i\.e|etc|vs|cf)\.)\s+(?=[\p{Lu}`*"])|(?<=[。！？])/u;
const MAX_LISTED = 300;
const LISTED_LENGTH = 100;

/** What the specification says, in order, however its lines are wrapped. Headings and code blocks are included. */
export function passagesOf(specification: Specification): string[] {
  return split(specification).map(({ text }) => text);
}

export function statementsOf(specification: Specification): Statement[] {
  const texts = split(specification).flatMap(({ text, isStatement }) => (isStatement ? [text] : []));
  return [...new Set(texts)].map((text) => ({ id: idOf(text), text }));
}

/** The statements for the agent, who has their whole text and needs their ids. */
export function listStatements(specification: Specification): string {
  const statements = statementsOf(specification);
  const lines = statements
    .slice(0, MAX_LISTED)
    .map(
      ({ id, text }) =>
        `${id} ${text.length > LISTED_LENGTH ? `${text.slice(0, LISTED_LENGTH).replace(/ \S{0,20}$/, "")} …` : text}`,
    );
  if (statements.length > MAX_LISTED) lines.push("Cite the later statements by quoting them in double quotes.");
  return lines.join("\n") || "(none)";
}

export function statementIdsIn(text: string): string[] {
  return text.match(STATEMENT_ID) ?? [];
}

/** Whether some text names a statement by its id, or quotes it in double quotes. */
export function cites(text: string, statement: Statement): boolean {
  const quoted = [...text.matchAll(/["“]([^"“”]+)["”]/g)].map(([, words = ""]) => words);
  return text.includes(statement.id) || quoted.some((words) => overlaps(words, statement));
}

/** Whether a quotation is part of the statement, or holds all of it. */
export function overlaps(quote: string, { text }: Statement): boolean {
  return quotes({ text }, quote) || quotes({ text: quote }, text);
}

export function idOf(text: string): string {
  return `S-${hashOf(text).slice(0, 5)}`;
}

function split({ source, text }: Specification): Passage[] {
  const markdown = source === "file" ? text : text.replace(/^[ \t]*(\/\/+|\/\*+|\*(?!\/))?[ \t]*|\*+\/$/gm, "");
  const tokens = new MarkdownIt().parse(markdown, {});
  const passages: Passage[] = [];
  const add = (words: string, isStatement: boolean) => {
    const line = words.replace(/\s+/g, " ").trim();
    if (/[\p{L}\p{N}]/u.test(line)) passages.push({ text: line, isStatement });
  };

  let cells: string[] = [];
  for (const [index, { type, content }] of tokens.entries()) {
    const previous = tokens[index - 1]?.type;
    if (type === "fence" || type === "code_block") {
      add(content, true);
    } else if (type === "tr_close") {
      add(cells.join(" | "), previous === "td_close");
      cells = [];
    } else if (previous === "td_open" || previous === "th_open") {
      cells.push(content);
    } else if (previous === "heading_open") {
      add(content, false);
    } else if (previous === "paragraph_open") {
      const isItem = tokens[index - 2]?.type === "list_item_open";
      for (const sentence of isItem ? [content] : content.split(SENTENCE_END)) add(sentence, true);
    }
  }
  return passages;
}
