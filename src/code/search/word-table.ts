// The words of one file. There is no table for the whole workspace: a query bisects each file's, which
// takes milliseconds for a million lines, and a changed file replaces its own and touches no other.
import type { Chunk } from "../chunks";
import type { WordTable } from "../store/digest-schema";
import { identifiersIn, remembering, termsOfIdentifier } from "../words";

export interface Field {
  shift: number;
  most: number;
}

/** `scope` is a chunk's class or namespace, and the end of its file's path. */
export const FIELDS = {
  body: { shift: 0, most: 63 },
  doc: { shift: 6, most: 7 },
  name: { shift: 9, most: 1 },
  scope: { shift: 10, most: 1 },
} satisfies Record<string, Field>;
export const CHUNK_SHIFT = 11;

const PATH_PARTS = 3;
const ORDERED_LETTERS = 6;
const RADIX = 37;
const HASHES = 2 ** 20;

/** A number for a term: its first letters and then a hash, so that terms which start alike lie together. */
export function keyOf(term: string): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < term.length; at++) hash = Math.imul(hash ^ term.charCodeAt(at), 0x01000193);
  return keysStartingLike(term).from + ((hash ^ (hash >>> 20)) & (HASHES - 1));
}

/** The keys of the terms that start with `term`, or with its first six letters. `to` is exclusive. */
export function keysStartingLike(term: string): { from: number; to: number } {
  let from = 0;
  let width = HASHES;
  for (let at = 0; at < ORDERED_LETTERS; at++) {
    from = from * RADIX + (at < term.length ? 1 + (term.charCodeAt(at) % (RADIX - 1)) : 0);
    if (at >= term.length) width *= RADIX;
  }
  return { from: from * HASHES, to: from * HASHES + width };
}

/** The term that only a definition of exactly this name has. */
export function definitionTerm(name: string): string {
  return `=${name}`;
}

/** Where `key` is in a table's keys, or would be. The search starts at `low`, and is quickest if it is there. */
export function placeOf({ keys }: WordTable, key: number, low = 0): number {
  let place = low;
  let high = (keys[low] ?? key) < key ? keys.length : low;
  while (place < high) {
    const middle = (place + high) >> 1;
    if ((keys[middle] ?? key) < key) place = middle + 1;
    else high = middle;
  }
  return place;
}

/** A term, and its postings in the table that is being built. Looking them up by key would be much slower. */
interface Term {
  key: number;
  postings: number[] | undefined;
}

const termNamed = remembering((term): Term => ({ key: keyOf(term), postings: undefined }));
const termsIn = remembering((identifier) => termsOfIdentifier(identifier).map(termNamed));

export function buildWordTable(file: string, chunks: Chunk[]): WordTable {
  const used: Term[] = [];
  const add = (term: Term, chunk: number, { shift, most }: Field) => {
    if (!term.postings) used.push(term);
    term.postings ??= [];
    const last = term.postings.length - 1;
    const posting = last < 0 ? -1 : (term.postings[last] ?? 0);
    if (posting >> CHUNK_SHIFT !== chunk) term.postings.push((chunk << CHUNK_SHIFT) | (1 << shift));
    else if (((posting >> shift) & most) < most) term.postings[last] = posting + (1 << shift);
  };
  const addText = (text: string, chunk: number, field: Field) => {
    let length = 0;
    for (const identifier of identifiersIn(text)) {
      const terms = termsIn(identifier);
      for (const term of terms) add(term, chunk, field);
      length += terms.length;
    }
    return length;
  };

  const place = file.split("/").slice(-PATH_PARTS).join(" ");
  const nameLengths = new Uint8Array(chunks.length);
  const bodyLengths = new Uint16Array(chunks.length);
  for (const [index, { name, kind, doc, body }] of chunks.entries()) {
    const scopes = kind === "section" ? [name] : name.split(/::|\./);
    const ownName = scopes.pop() ?? "";
    if (ownName && kind !== "section") add(termNamed(definitionTerm(ownName)), index, FIELDS.name);
    nameLengths[index] = Math.min(0xff, addText(ownName, index, FIELDS.name));
    bodyLengths[index] = Math.min(0xffff, addText(body, index, FIELDS.body));
    addText(`${place} ${scopes.join(" ")}`, index, FIELDS.scope);
    addText(doc, index, FIELDS.doc);
  }
  return { ...pack(used), nameLengths, bodyLengths };
}

/** Lays the postings out in the order of their keys, and clears the terms for the next file. */
function pack(terms: Term[]): Pick<WordTable, "keys" | "starts" | "postings"> {
  terms.sort((a, b) => a.key - b.key);
  const keys = new Float64Array(terms.length);
  const starts = new Uint32Array(terms.length + 1);
  const postings = new Uint32Array(terms.reduce((sum, term) => sum + (term.postings?.length ?? 0), 0));
  let end = 0;
  for (const [index, term] of terms.entries()) {
    for (const posting of term.postings ?? []) postings[end++] = posting;
    keys[index] = term.key;
    starts[index + 1] = end;
    term.postings = undefined;
  }
  return { keys, starts, postings };
}
