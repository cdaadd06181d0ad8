import { simpleName } from "../cpp/names";
import { escapeRegExp, maskCode, outline } from "../outline";

/** A call that a harness makes. Offsets are into its source. */
export interface HarnessCall {
  /** Of the function's name. */
  at: number;
  /** Of the brace that opens the body with the call in it. */
  bodyOpen: number;
}

/** The calls that a harness's own functions make to a function, which is known by the last part of its name. */
export function callsTo(source: string, name: string): HarnessCall[] {
  const bodies = outline(source).filter(({ kind }) => kind === "function");
  const call = new RegExp(String.raw`\b${escapeRegExp(simpleName(name))}(?=\s*(?:<[^;()]*>\s*)?\()`, "g");
  return [...maskCode(source).matchAll(call)].flatMap(({ index }) => {
    const body = bodies.find(({ open, close }) => open < index && index < close);
    return body ? { at: index, bodyOpen: body.open } : [];
  });
}

/** Replaces `length` characters at each offset. */
export function withEdits(source: string, edits: readonly { at: number; length?: number; text: string }[]): string {
  return edits
    .toSorted((a, b) => b.at - a.at)
    .reduce((edited, { at, length = 0, text }) => edited.slice(0, at) + text + edited.slice(at + length), source);
}
