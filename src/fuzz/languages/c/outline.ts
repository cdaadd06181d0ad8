/** A function, or a variable with a braced initialiser, outside any function. */
export interface Definition {
  name: string;
  /** In C++, with the namespaces and classes that the text shows around it. */
  qualified: string;
  kind: "function" | "data";
  /** Offset of the name. */
  at: number;
  /** Offsets of the opening brace and of the character after the closing one. */
  open: number;
  close: number;
  /** What comes before the opening brace, without comments. */
  header: string;
  /** The braces and what is between them, with comments and the contents of literals blanked. */
  body: string;
}

const NOT_CODE =
  /\/\*[\s\S]*?\*\/|\/\/(?:\\\n|[^\n])*|(?<=\b(?:u8|[uUL])?R)"(\w*)\([\s\S]*?\)\1"|"(?:\\[\s\S]|[^"\\\n])*"|'(?<!\b\d\w*')(?:\\.|[^'\\\n])*'|^[ \t]*#(?:\\\n|\/\*[\s\S]*?\*\/|[^\n])*/gm;
export const ATTRIBUTE = /\b(?:__attribute__|__declspec|__asm__|alignas)\s*\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)/g;
const OLD_STYLE_HEADER = /\w+\s*\(\s*\w+(?:\s*,\s*\w+)*\s*\)(?=\s*[A-Za-z_])/g;

/** Replaces all but line ends with spaces, so that offsets and line numbers still hold. */
export function blank(text: string): string {
  return text.replace(/[^\n]+/g, (run) => " ".repeat(run.length));
}

/** Blanks comments, directives and the contents of literals. */
export function maskCode(text: string): string {
  return text.replace(NOT_CODE, (found) =>
    found.startsWith('"') || found.startsWith("'")
      ? `${found[0]}${blank(found.slice(1, -1))}${found[0]}`
      : blank(found),
  );
}

/**
 * Finds the top-level definitions by their braces. On preprocessed text this is exact. On a file as written it is
 * a good guess that needs no flags, which is what searching a whole workspace calls for.
 */
export function outline(text: string): Definition[] {
  const code = maskCode(text);
  // The arms of an #if can each open a brace; then only the layout tells where a function ends.
  const trustLayout = code.split("{").length !== code.split("}").length;
  const definitions: Definition[] = [];
  let afterBlock = 0;
  let open = code.indexOf("{");
  while (open >= 0) {
    const before = code.slice(afterBlock, open);
    if (/\bextern\s*"\s*"\s*$/.test(before.slice(-40))) {
      afterBlock = open + 1;
    } else {
      const close = closingBrace(code, open, trustLayout);
      const named = nameBefore(before);
      if (named) definitions.push({ ...named, at: afterBlock + named.at, open, close, body: code.slice(open, close) });
      afterBlock = close;
    }
    open = code.indexOf("{", afterBlock);
  }
  return definitions;
}

/** The offset after the brace that closes the one at `open`. */
export function closingBrace(code: string, open: number, trustLayout = false): number {
  let depth = 0;
  for (let at = open; at < code.length; at++) {
    if (code[at] === "{") depth++;
    if (code[at] !== "}") continue;
    depth--;
    if (depth === 0 || (trustLayout && code[at - 1] === "\n")) return at + 1;
  }
  return code.length;
}

function nameBefore(before: string): Pick<Definition, "name" | "qualified" | "kind" | "at" | "header"> | undefined {
  let start = Math.max(before.lastIndexOf(";"), before.lastIndexOf("}")) + 1;
  let end = before.length;
  if (before.slice(start).trim() === "") {
    // An old-style definition declares its parameters between the list and the body.
    const oldStyle = [...before.matchAll(OLD_STYLE_HEADER)].at(-1);
    if (!oldStyle) return undefined;
    start = before.lastIndexOf(";", oldStyle.index) + 1;
    end = oldStyle.index + oldStyle[0].length;
  }
  const header = before.slice(start, end).replace(ATTRIBUTE, blank).trimEnd();
  const kind = header.includes("=") ? "data" : "function";
  const name = kind === "data" ? variableName(header) : functionName(header);
  if (!name?.[1]) return undefined;
  return { name: name[1], qualified: name[1], kind, at: start + name.index, header: header.trim() };
}

function variableName(header: string): RegExpExecArray | null {
  return /\b(\w+)\s*(?:\[[^=]*\]\s*)?(?:\)\s*\([^=]*\)\s*)?=/.exec(header);
}

function functionName(header: string): RegExpExecArray | null {
  if (!header.endsWith(")")) return null;
  let depth = 0;
  let at = header.length;
  do {
    at--;
    if (header[at] === ")") depth++;
    if (header[at] === "(") depth--;
  } while (depth > 0 && at > 0);
  // The name stands before the parameters, unless it is in brackets or the result is a function pointer.
  return /\b(\w+)\s*(?:\)\s*|\([^()]*\)\s*\)\s*)?$/.exec(header.slice(0, at));
}

/** The distinct identifiers in a piece of masked code. */
export function identifiers(code: string): Set<string> {
  return new Set(code.match(/\b[A-Za-z_]\w*/g));
}

/** Returns a function from an offset in `text` to its line, counted from 1. */
export function lineFinder(text: string): (offset: number) => number {
  const starts = [0];
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) starts.push(at + 1);
  return (offset) => {
    let low = 0;
    let high = starts.length;
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if ((starts[middle] ?? 0) <= offset) low = middle;
      else high = middle;
    }
    return low + 1;
  };
}

/** Splits a list at the commas that are outside all brackets. In a list of types, `<` and `>` are brackets too. */
export function splitList(list: string, { ofTypes = false } = {}): string[] {
  const [opening, closing] = ofTypes ? ["([{<", ")]}>"] : ["([{", ")]}"];
  const items: string[] = [];
  let depth = 0;
  let item = "";
  for (const character of list) {
    if (opening.includes(character)) depth++;
    if (closing.includes(character)) depth--;
    if (depth < 0) break;
    if (character === "," && depth === 0) {
      items.push(item.trim());
      item = "";
    } else {
      item += character;
    }
  }
  return item.trim() === "" ? items : [...items, item.trim()];
}

/** A pattern that matches just this text. */
export function escapeRegExp(text: string): string {
  return text.replace(/\W/g, "\\$&");
}
