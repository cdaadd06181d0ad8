import { escapeMarkdown } from "../../protocol/markdown";
import type { SourceLine } from "../design/design";

const MAX_ROWS = 500;

/** Some Markdown, or nothing. */
export type Block = string | false | undefined;

export function join(blocks: Block[]): string {
  return blocks.filter(Boolean).join("\n\n");
}

export function section(title: string, blocks: Block[]): Block {
  return blocks.some(Boolean) && join([`## ${title}`, ...blocks]);
}

export function list(items: Block[]): string {
  return items.flatMap((item) => (item ? [`- ${item}`] : [])).join("\n");
}

/** Cells are plain text. With no rows there is no table. */
export function table(headings: string[], rows: string[][]): Block {
  if (rows.length === 0) return undefined;
  const line = (cells: string[]) => `| ${cells.join(" | ")} |`;
  const body = rows.slice(0, MAX_ROWS).map((row) => line(row.map(escapeMarkdown)));
  const more = rows.length > MAX_ROWS && `${rows.length - MAX_ROWS} more are left out.`;
  return join([[line(headings), line(headings.map(() => "---")), ...body].join("\n"), more]);
}

export function place({ file, line }: SourceLine): string {
  return `${file}:${line}`;
}

/** The first few of some names. */
export function few(names: string[]): string {
  return names.length > 3 ? `${names.slice(0, 2).join(", ")} and ${names.length - 2} more` : names.join(", ");
}
