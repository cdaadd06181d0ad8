import type { CodeSymbol, SymbolKind } from "./outline";

/** A piece of a file that search ranks as one: a definition, a section, or the lines between. */
export interface Chunk {
  /** The symbol's qualified name or the section's heading; empty for other text. */
  name: string;
  kind: SymbolKind | "section" | "text";
  line: number;
  endLine: number;
  /** The comment that documents it. */
  doc: string;
  body: string;
}

const LONGEST_DEFINITION = 120;
const LONGEST_TEXT = 40;
const LONGEST_DOC = 60;
const COMMENT_LINE = /^\s*(\/\/|\/\*|\*(\s|\/|\*|$)|#(\s|\[|$))/;
const DOCSTRING = /^[^"']{0,600}?:\s*\n\s*r?("""|''')([\s\S]*?)\1/;

/** Cuts source code at its symbols. Every line with text is in exactly one chunk. */
export function chunkCode(lines: string[], symbols: CodeSymbol[]): Chunk[] {
  // Inner symbols come later, so each line ends up with the innermost one that holds it.
  const owners = new Array<CodeSymbol | undefined>(lines.length).fill(undefined);
  const docs = new Map<CodeSymbol, string>();
  for (const symbol of symbols.filter(({ kind }) => kind !== "namespace")) {
    const first = commentStart(lines, symbol.line - 1);
    owners.fill(symbol, first, symbol.endLine);
    const docstring = DOCSTRING.exec(
      lines.slice(symbol.nameLine - 1, Math.min(symbol.endLine, symbol.nameLine + LONGEST_DOC)).join("\n"),
    );
    docs.set(symbol, [...lines.slice(first, symbol.line - 1), docstring?.[2] ?? ""].join("\n"));
  }

  return runs(owners).flatMap(({ owner, from, to }) => {
    if (!owner) return split(lines, from, to, LONGEST_TEXT, { name: "", kind: "text" });
    const start = Math.min(Math.max(from, owner.line - 1), to - 1);
    const pieces = split(lines, start, to, LONGEST_DEFINITION, { name: owner.qualifiedName, kind: owner.kind });
    return pieces.map((piece) => (piece.line === owner.line ? { ...piece, doc: docs.get(owner) ?? "" } : piece));
  });
}

/** Cuts prose at its Markdown or underlined headings, and any other text into even pieces. */
export function chunkText(lines: string[], hasHeadings: boolean): Chunk[] {
  let heading = { name: "" };
  let fenced = false;
  const owners = lines.map((line, index) => {
    if (/^\s*(```|~~~ *\w*$)/.test(line)) fenced = !fenced;
    const underlined = /^(={3,}|-{3,})\s*$/.test(lines[index + 1] ?? "") ? line.trim() : undefined;
    const name = /^#{1,6}\s+(.+)/.exec(line)?.[1] ?? underlined;
    if (hasHeadings && !fenced && name) heading = { name };
    return heading;
  });
  return runs(owners).flatMap(({ owner: { name }, from, to }) =>
    split(lines, from, to, LONGEST_TEXT, { name, kind: name ? "section" : "text" }),
  );
}

/** The index of the first line of the comment above `index`, or `index` when there is none. */
export function commentStart(lines: string[], index: number): number {
  let first = lines[index - 1]?.trim() === "" ? index - 1 : index;
  let start = index;
  let inBlock = false;
  while (first > 0 && index - first < LONGEST_DOC) {
    const line = lines[--first] ?? "";
    if (/\*\/\s*$/.test(line) && !line.includes("/*")) inBlock = true;
    if (!inBlock && !COMMENT_LINE.test(line)) break;
    if (line.includes("/*")) inBlock = false;
    start = first;
  }
  return start;
}

function runs<Owner>(owners: Owner[]): { owner: Owner; from: number; to: number }[] {
  const found: { owner: Owner; from: number; to: number }[] = [];
  for (const [index, owner] of owners.entries()) {
    const last = found.at(-1);
    if (last && last.owner === owner) last.to = index + 1;
    else found.push({ owner, from: index, to: index + 1 });
  }
  return found;
}

/** Pieces of at most `longest` lines, ending at an empty line where there is one. */
function split(
  lines: string[],
  from: number,
  to: number,
  longest: number,
  label: Pick<Chunk, "name" | "kind">,
): Chunk[] {
  const pieces: Chunk[] = [];
  for (let start = from; start < to; ) {
    if (!/[\p{L}\d]/u.test(lines[start] ?? "")) {
      start++;
      continue;
    }
    const window = lines.slice(start, Math.min(to, start + longest));
    const gap = start + longest < to ? window.findLastIndex((line) => line.trim() === "") : -1;
    const piece = gap > longest / 3 ? window.slice(0, gap) : window;
    const length = piece.findLastIndex((line) => line.trim() !== "") + 1;
    pieces.push({ ...label, line: start + 1, endLine: start + length, doc: "", body: piece.join("\n") });
    start += piece.length;
  }
  return pieces;
}
