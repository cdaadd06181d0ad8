export interface AskRequest {
  text: string;
  /** Code that the question is about. Lines count from 1; without them, it is the whole file. */
  selection?: { file: string; startLine?: number; endLine?: number } | undefined;
}

/** The selection as `path`, `path:line` or `path:first-last`. */
export function selectionLabel({ file, startLine, endLine }: NonNullable<AskRequest["selection"]>): string {
  if (startLine === undefined) return file;
  return endLine === undefined || endLine === startLine ? `${file}:${startLine}` : `${file}:${startLine}-${endLine}`;
}
