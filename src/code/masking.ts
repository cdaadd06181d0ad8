// Masking replaces text with spaces and keeps line ends, so that offsets and lines stay true.
import type { Span } from "./languages/language";

/** The same lines, holding only spaces. */
export function blank(text: string): string {
  return text.replace(/[^\n]+/g, (line) => " ".repeat(line.length));
}

/** Blanks spans that do not overlap. */
export function blankSpans(text: string, spans: Span[]): string {
  const pieces: string[] = [];
  let done = 0;
  for (const { start, end } of [...spans].sort((a, b) => a.start - b.start)) {
    pieces.push(text.slice(done, start), blank(text.slice(start, end)));
    done = end;
  }
  return pieces.join("") + text.slice(done);
}

/** Blanks the comments that `pattern` matches, and leaves an empty string for each literal. */
export function maskLiterals(text: string, pattern: RegExp): string {
  return text.replace(pattern, (match) => (match.startsWith("/") ? blank(match) : `""${blank(match.slice(2))}`));
}
