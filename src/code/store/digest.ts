import { deflateRawSync, inflateRawSync } from "node:zlib";
import { type Chunk, chunkCode, chunkText } from "../chunks";
import { gistOf, keyOfGist } from "../embedding/gist";
import { isProse } from "../file-roles";
import { mentionsIn } from "../mentions";
import type { Outline } from "../outline";
import { buildWordTable } from "../search/word-table";
import type { Digest } from "./digest-schema";

export type Place = Pick<Chunk, "name" | "kind" | "line" | "endLine">;

/** `outline` is absent for a file in no language that is parsed. */
export function digestOf(file: string, text: string, outline: Outline | undefined): Digest {
  const lines = text.split("\n");
  const chunks = outline ? chunkCode(lines, outline.symbols) : chunkText(lines, isProse(file));
  const gists = chunks.map((chunk) => gistOf(file, chunk));
  return {
    words: buildWordTable(file, chunks),
    minor: Uint8Array.from(chunks, ({ kind }) => Number(kind === "text" || kind === "macro")),
    gistKeys: Float64Array.from(gists, keyOfGist),
    mentions: mentionsIn(text),
    places: pack(chunks.map(({ name, kind, line, endLine }): Place => ({ name, kind, line, endLine }))),
    gists: pack(gists),
    outline: outline && pack(outline),
  };
}

export const placesIn = (digest: Digest): Place[] => unpack(digest.places);
export const gistsIn = (digest: Digest): string[] => unpack(digest.gists);
export const outlineIn = ({ outline }: Digest): Outline | undefined => outline && unpack<Outline>(outline);

export function pack(value: unknown): Uint8Array<ArrayBuffer> {
  // zlib's result is a view into a larger buffer, all of which would be sent between threads.
  return new Uint8Array(deflateRawSync(JSON.stringify(value), { level: 1 }));
}

function unpack<Value>(packed: Uint8Array): Value {
  return JSON.parse(inflateRawSync(packed).toString());
}
