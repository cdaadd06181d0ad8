export interface AskRequest {
  text: string;
  /** Code that the question is about. Lines count from 1; without them, it is the whole file. */
  selection?: { file: string; startLine?: number; endLine?: number } | undefined;
  /** The run of an earlier message that this one replaces. The model forgets that turn and all after it. */
  replaces?: string | undefined;
  /** For `/undo`: the run whose edits to take back. By default, the latest that made any. */
  turn?: string | undefined;
}

/** The selection as `path`, `path:line` or `path:first-last`. */
export function selectionLabel({ file, startLine, endLine }: NonNullable<AskRequest["selection"]>): string {
  if (startLine === undefined) return file;
  return endLine === undefined || endLine === startLine ? `${file}:${startLine}` : `${file}:${startLine}-${endLine}`;
}
