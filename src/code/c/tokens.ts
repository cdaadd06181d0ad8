import type { Span } from "../languages/language";

/** A word, a punctuation mark, or a pair of brackets with all that is between them. */
export interface Token extends Span {
  /** For a pair of brackets, the opening one. */
  text: string;
  inner?: Token[];
}

const TOKEN = /[\p{L}\d_$]+|::|->|[^\s\\]/gu;
/** The same but faster. A run of numbers, as tables have, is one token. */
const ASCII_TOKEN = /\d\w*(?:,\s*\d\w*){0,99}|[\w$]+|::|->|[^\s\\]/g;
const OPENER: Record<string, string> = { ")": "(", "]": "[", "}": "{" };

/** Whether a token is an identifier or a keyword. */
export function isWord(token: Token | undefined): boolean {
  return token !== undefined && /^[\p{L}_$]/u.test(token.text);
}

/** Splits preprocessed code into tokens, nested by their brackets. */
export function tokenize(code: string): Token[] {
  const count = (bracket: string) => code.split(bracket).length;
  // While someone is typing, a brace is often missing. Then the layout shows where bodies end.
  const trustLayout = count("{") > count("}");

  const file: Token[] = [];
  const open: Token[] = [];
  const pattern = /[^\0-\x7f]/.test(code) ? TOKEN : ASCII_TOKEN;
  for (let match = pattern.exec(code); match; match = pattern.exec(code)) {
    const text = match[0];
    const start = match.index;
    const end = start + text.length;
    if (text === ")" || text === "]" || text === "}") {
      const depth = trustLayout && text === "}" ? depthByLayout(code, open, start) : depthClosedBy(text, open);
      if (depth >= 0) for (const group of open.splice(depth)) group.end = end;
      continue;
    }
    const token: Token = "([{".includes(text) ? { text, start, end: code.length, inner: [] } : { text, start, end };
    (open.at(-1)?.inner ?? file).push(token);
    if (token.inner) open.push(token);
  }
  return file;
}

/** A brace closes any parentheses left open inside it; a stray parenthesis closes nothing. */
function depthClosedBy(closer: string, open: Token[]): number {
  for (let depth = open.length - 1; depth >= 0; depth--) {
    const opener = open[depth]?.text;
    if (opener === OPENER[closer]) return depth;
    if (opener === "{") break;
  }
  return -1;
}

/** A brace that starts its line closes the innermost block that was opened at its indentation. */
function depthByLayout(code: string, open: Token[], position: number): number {
  const lineUpTo = (offset: number) => code.slice(code.lastIndexOf("\n", offset) + 1, offset + 1);
  const line = lineUpTo(position);
  const aligned = (group: Token) => group.text === "{" && lineUpTo(group.start).search(/\S/) === line.length - 1;
  const depth = line.trim() === "}" ? open.findLastIndex(aligned) : -1;
  return depth >= 0 ? depth : depthClosedBy("}", open);
}

/** Nests what is between `<` and `>`, which in a declaration are template brackets. */
export function foldTemplates(tokens: Token[]): Token[] {
  const folded: Token[] = [];
  const opened: number[] = [];
  for (const token of tokens) {
    const from = token.text === ">" ? opened.pop() : undefined;
    if (from !== undefined) {
      const [opener = token, ...inner] = folded.splice(from);
      folded.push({ ...opener, end: token.end, inner });
      continue;
    }
    const previous = folded.at(-1);
    if (token.text === "<" && isWord(previous) && previous?.text !== "operator") opened.push(folded.length);
    folded.push(token);
  }
  return folded;
}
