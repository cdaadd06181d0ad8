/** An `@` at the start of a word, then a name, in quotes if it has spaces. */
export const MENTION = /(?<=^|[\s(])@(?:"([^"\n]+)"|([^\s"]+))/g;

export function formatMention(name: string): string {
  return /\s/.test(name) ? `@"${name}"` : `@${name}`;
}

/** Splits `path`, `path:line`, `path:first-last` or `path#symbol`. */
export function splitPlace(name: string): { file: string; symbol?: string; startLine?: number; endLine?: number } {
  const [, file = name, symbol, first, last] = /^(.+?)(?:#([^#/]+)|:([1-9]\d*)(?:-([1-9]\d*))?)$/.exec(name) ?? [];
  if (symbol) return { file, symbol };
  return first ? { file, startLine: Number(first), endLine: Number(last ?? first) } : { file };
}

/** Something that the input box offers after an `@`. */
export interface MentionOffer {
  kind: "file" | "symbol" | "selection" | "problems";
  label: string;
  detail: string;
  /** What follows the `@`. */
  name: string;
}
