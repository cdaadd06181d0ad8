// Apart from the code that makes a digest, so that the parser's thread starts without zod.
import { z } from "zod";

const wordTableSchema = z.object({
  /** The key of each term, ascending. */
  keys: z.instanceof(Float64Array),
  /** Where each term's postings start, and at last where they end. */
  starts: z.instanceof(Uint32Array),
  /** A chunk's number, and below it the term's count in each of `FIELDS`. */
  postings: z.instanceof(Uint32Array),
  /** For each chunk, how many terms its name and its body have. */
  nameLengths: z.instanceof(Uint8Array),
  bodyLengths: z.instanceof(Uint16Array),
});
export type WordTable = z.infer<typeof wordTableSchema>;

const bytes = z.instanceof(Uint8Array);

/** All that the index keeps of a file's text. It is made of arrays, which load at once and cost no garbage collection. */
export const digestSchema = z.object({
  words: wordTableSchema,
  /** For each chunk, 1 if it is a macro or lies between definitions. */
  minor: bytes,
  gistKeys: z.instanceof(Float64Array),
  mentions: z.instanceof(Uint32Array),
  /** Packed JSON, read only when it is needed. */
  places: bytes,
  gists: bytes,
  outline: bytes.optional(),
});
export type Digest = z.infer<typeof digestSchema>;
