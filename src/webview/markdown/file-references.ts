/** A place in the workspace that a piece of text names. */
export interface FileReference {
  path: string;
  line: number;
}

/** A stretch of text, with the place that it names if it names one. */
export interface TextPiece {
  text: string;
  reference?: FileReference;
}

// The look-behind keeps a match from starting inside a word or a URL, which also keeps the scan linear.
const REFERENCE =
  /(?<![\p{L}\p{N}_./\\+@:-])((?:[A-Za-z]:)?[\p{L}\p{N}_./\\+@-]{1,400}\.[A-Za-z]\w{0,9}):(\d{1,8})(?:[:-]\d{1,8})?/gu;

/** Cuts text at each `path:line`, `path:line:column` and `path:first-last`. The pieces join to the text. */
export function splitAtReferences(text: string): TextPiece[] {
  const pieces: TextPiece[] = [];
  let end = 0;
  for (const match of text.matchAll(REFERENCE)) {
    const [whole, path = "", line] = match;
    if (match.index > end) pieces.push({ text: text.slice(end, match.index) });
    pieces.push({ text: whole, reference: { path, line: Math.max(1, Number(line)) } });
    end = match.index + whole.length;
  }
  if (end < text.length) pieces.push({ text: text.slice(end) });
  return pieces;
}

/** Whether a code span is just the path of a file. It needs a folder, since `a.b` is more often a field. */
export function isFilePath(code: string): boolean {
  return /^(?:[\p{L}\p{N}_.+@-]+\/)+[\p{L}\p{N}_.+@-]+\.[A-Za-z]\w{0,9}$/u.test(code);
}

/** The place that a Markdown link points to (`a.c`, `a.c:3`, `a.c#L3`), unless the link is a URL. */
export function referenceInLink(target: string): FileReference | undefined {
  const [, path = target, line = "1"] = /^(.*?)(?::|#L)(\d{1,8})(?:[:-]L?\d+)?$/.exec(target) ?? [];
  if (path === "" || /[:#]|^[/\\]{2}/.test(path)) return undefined;
  return { path, line: Math.max(1, Number(line)) };
}
