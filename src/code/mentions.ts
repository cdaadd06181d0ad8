// Which names a file spells out. The word table cannot say: it keeps stems, and only of the text that is ranked.
import { countUpTo } from "./bisect";

/** The hash of each distinct run of ASCII letters, digits and underscores, ascending. */
export type Mentions = Uint32Array<ArrayBuffer>;

const IS_WORD = Uint8Array.from({ length: 128 }, (_, code) => Number(/\w/.test(String.fromCharCode(code))));

export function mentionsIn(text: string): Mentions {
  const hashes = new Set<number>();
  let hash = 0;
  for (let at = 0; at <= text.length; at++) {
    const code = at < text.length ? text.charCodeAt(at) : 0;
    if (code < IS_WORD.length && IS_WORD[code]) hash = Math.imul(hash ^ code, 0x01000193);
    else if (hash !== 0) {
      // Thirty bits make a small integer, which a set holds without allocating.
      hashes.add(hash >>> 2);
      hash = 0;
    }
  }
  return Uint32Array.from(hashes).sort();
}

/** A test of whether a file has `name`. It may rarely say yes in error, and never no. */
export function mentioning(name: string): (mentions: Mentions) => boolean {
  const wanted = [...mentionsIn(name)];
  return (mentions) => wanted.every((hash) => mentions[countUpTo(mentions, hash) - 1] === hash);
}
