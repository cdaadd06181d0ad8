import type { Caller } from "../callers";
import type { Facts } from "../facts";
import { escapeRegExp } from "../outline";
import { type Extent, findExtents } from "../roles";

const compact = (code: string) => code.replace(/\s+/g, "").replace(/^\([\w*]+\)(?=[\w(&])/, "");

/** True if the caller passes the whole size of its array or block, so that nothing lies after it. */
function passesWholeSize({ args, before }: Caller, bufferAt: number, boundAt: number): boolean {
  const [buffer, bound] = [args[bufferAt], args[boundAt]].map((argument = "") => escapeRegExp(compact(argument)));
  if (!buffer || !bound) return false;
  if (new RegExp(String.raw`^sizeof\(?${buffer}\)?$`).test(compact(args[boundAt] ?? ""))) return true;
  const declared = String.raw`(?:char|int8_t)${buffer}\[${bound}\]`;
  const allocated = String.raw`${buffer}=(?:\([\w*]+\))?(?:malloc\(${bound}\)|calloc\((?:1,${bound}|${bound},1)\))`;
  return new RegExp(`${declared}|${allocated}`).test(before.replace(/\s+/g, ""));
}

function saysCapacity(comments: string, { buffer, bound }: Extent): boolean {
  const [data, count] = [buffer, bound].map(({ name, declaredName = name }) => `\\b(?:${name}|${declaredName})\\b`);
  const forms = [
    String.raw`${count}[^.;@]*\b(?:size|capacity) of (?:the )?(?:\w+ )?\W?(?:${data}|buffer)`,
    String.raw`${data}[^.;@]*\b(?:holds|has room for|can hold|of size|buffer of)(?: exactly| up to)? \W?${count}(?!\s*\+)`,
    `${count}[- ]bytes? buffer`,
  ];
  return new RegExp(forms.join("|"), "i").test(comments) && !new RegExp(String.raw`${count}\s*\+\s*1`).test(comments);
}

/**
 * True where a length is shown to be all the room that there is, by the function's comment or by a caller. A write just
 * past it is then an off-by-one, and not an append to a longer buffer.
 */
export function isWholeBuffer({ fn, comments, callers }: Facts, guess: string): boolean {
  return findExtents(fn).some((extent) => {
    const { buffer, bound } = extent;
    if (!guess.includes(`first ${bound.name} elements of ${buffer.name}`)) return false;
    const [bufferAt, boundAt] = [fn.parameters.indexOf(buffer), fn.parameters.indexOf(bound)];
    return saysCapacity(comments, extent) || callers.some((caller) => passesWholeSize(caller, bufferAt, boundAt));
  });
}
