// Finds Python's functions and classes from indentation, in a small part of the time that the grammar takes.
import type { Declaration, Definition, Scan, Span } from "../languages/language";
import { returnedTypeName, typeName, withoutTypeArguments } from "../type-names";

/** A line as Python sees it, which brackets, strings and backslashes continue. */
interface Line extends Span {
  indent: number;
  /** Its first colon outside brackets. */
  colon: number | undefined;
}

const stringIn = (quote: string) => {
  const plain = `[^${quote}\\\\]*`;
  const long = `${quote}{3}${plain}(?:(?:\\\\[^]|${quote}(?!${quote}{2}))${plain})*${quote}{3}`;
  return `${long}|${quote}(?:\\\\[^]|[^${quote}\\\\\\n])*${quote}`;
};
const MARK = new RegExp(`[\\n:()[\\]{}]|#.*|\\\\\\n|${stringIn('"')}|${stringIn("'")}`, "g");
const HEAD = /[ \t]*(?:async[ \t]+)?(def|class)[ \t]+([\p{ID_Continue}]+)/uy;

/** The definitions with their bases and results. The grammar gets the whole text, for calls, imports and variables. */
export function scanPython(text: string): Scan {
  const definitions: Definition[] = [];
  const declarations: Declaration[] = [];
  const open: { indent: number; definition: Definition }[] = [];
  let decorated: number | undefined;
  for (const line of linesOf(text)) {
    // A comment ends no block, and belongs to those that it is indented in.
    const isComment = text[line.start] === "#";
    while (!isComment && (open.at(-1)?.indent ?? -1) >= line.indent) open.pop();
    for (const { indent, definition } of open) if (indent < line.indent) definition.end = line.end;
    if (isComment) continue;

    const start = decorated ?? line.start;
    decorated = text[line.start] === "@" ? start : undefined;
    const [head, keyword, name] = headAt(text, line.start) ?? [];
    if (!head || !name) continue;
    const nameStart = line.start + head.length - name.length;
    const kind = keyword === "def" ? "function" : "class";
    const definition: Definition = { start, end: line.end, name, nameStart, kind };
    definitions.push(definition);
    open.push({ indent: line.indent, definition });
    const rest = text.slice(nameStart + name.length, line.colon ?? line.end).replace(/#.*/g, "");
    for (const type of kind === "class" ? basesIn(rest) : resultIn(rest))
      declarations.push({ type, position: nameStart });
  }
  return { definitions, declarations, imports: [], fragments: [{ code: text, offset: 0, definesNothing: true }] };
}

/** The lines that are not empty, without their indentation. */
function linesOf(text: string): Line[] {
  const lines: Line[] = [];
  let [from, depth] = [0, 0];
  let colon: number | undefined;
  const endLine = (end: number) => {
    const indent = text.slice(from, end).search(/\S/);
    if (indent >= 0) lines.push({ start: from + indent, end, indent, colon });
    from = end + 1;
    depth = 0;
    colon = undefined;
  };
  for (let match = MARK.exec(text); match; match = MARK.exec(text)) {
    const { 0: mark, index } = match;
    // No definition lies inside brackets, so one that seems to follows a bracket that is not typed yet.
    if (mark === "\n" && (depth <= 0 || headAt(text, index + 1))) endLine(index);
    else if (mark === ":" && depth === 0) colon ??= index;
    else if (mark === "(" || mark === "[" || mark === "{") depth++;
    else if (mark === ")" || mark === "]" || mark === "}") depth--;
  }
  endLine(text.length);
  return lines;
}

function headAt(text: string, position: number): RegExpExecArray | null {
  HEAD.lastIndex = position;
  return HEAD.exec(text);
}

/** `A` and `B` in `(A, lib.B[int], make(C, D), metaclass=E)`. */
function basesIn(list: string): string[] {
  const inner = withoutTypeArguments(list).trim().slice(1, -1);
  const bases = inner.replace(/\([^()]*\)/g, "()").split(",");
  return bases.filter((base) => /^\s*[\p{ID_Continue}.]+\s*$/u.test(base)).map((base) => typeName(base.trim()));
}

function resultIn(signature: string): string[] {
  const written = /\)\s*->(.*)$/s.exec(signature)?.[1];
  return written ? [returnedTypeName(written.trim())] : [];
}
