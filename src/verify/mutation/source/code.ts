import type { ActiveFile, Token } from "./tokens";

/** Tokens from `from` up to, but not including, `to`. */
export type Span = { from: number; to: number };

const OPENERS = new Set(["(", "[", "{"]);
const CLOSERS = new Set([")", "]", "}"]);
const END: Token = { kind: "symbol", text: "", start: 0, end: 0 };

/** A file's tokens, with the means to step over brackets. */
export class Code {
  readonly length: number;
  private readonly partners = new Map<number, number>();

  constructor(readonly source: ActiveFile) {
    this.length = source.tokens.length;
    const open: number[] = [];
    source.tokens.forEach(({ text }, index) => {
      if (OPENERS.has(text)) open.push(index);
      else if (CLOSERS.has(text)) this.partners.set(open.pop() ?? -1, index);
    });
  }

  token(index: number): Token {
    return this.source.tokens[index] ?? END;
  }

  text(index: number): string {
    return this.token(index).text;
  }

  /** The index after this token, or after the bracket that closes it. */
  after(index: number): number {
    return (this.partners.get(index) ?? index) + 1;
  }

  /** What lies between the bracket at `index` and its partner. */
  inside(index: number): Span {
    return { from: index + 1, to: this.after(index) - 1 };
  }

  /** The first of these tokens outside any brackets, or `to`. */
  find(wanted: readonly string[], from: number, to = this.length): number {
    let index = from;
    while (index < to && !wanted.includes(this.text(index))) index = this.after(index);
    return Math.min(index, to);
  }

  /** The parts between the commas that lie outside any brackets. */
  split({ from, to }: Span): Span[] {
    const parts: Span[] = [];
    for (let start = from; start < to; ) {
      const end = this.find([","], start, to);
      parts.push({ from: start, to: end });
      start = end + 1;
    }
    return parts;
  }

  tokensIn({ from, to }: Span): Token[] {
    return this.source.tokens.slice(from, to);
  }

  /** The tokens alone, so that layout and comments do not count. */
  words(span: Span): string {
    return this.tokensIn(span)
      .map(({ text }) => text)
      .join(" ");
  }
}
