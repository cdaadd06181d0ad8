import { isSupporting } from "../file-roles";
import { type Place, placesIn } from "../store/digest";
import type { Digest } from "../store/digest-schema";
import type { IndexedFile } from "../store/indexer";
import type { Scores } from "./word-scores";
import { CHUNK_SHIFT, definitionTerm, keyOf, placeOf } from "./word-table";

/** A chunk that matched. */
export interface SearchHit extends Place {
  path: string;
  score: number;
}

export interface RankedChunk extends IndexedFile {
  chunk: number;
  score: number;
}

/** What one standard deviation of likeness in meaning is worth, beside the best match by words. */
const MEANING_WEIGHT = 0.17;
const MINOR_WEIGHT = 0.7;
const SUPPORTING_WEIGHT = 0.5;
/** Whoever spells out a name wants its definition before the code that uses it. */
const NAMED_BONUS = 1000;
/** A long definition has several chunks, of which one is shown. */
const CHUNKS_PER_HIT = 8;

/** The best chunks by words and, where `byMeaning` has scores, by meaning. */
export function rankChunks(
  files: IndexedFile[],
  query: string,
  scores: { byWords: Scores; byMeaning?: Scores | undefined },
  count: number,
): RankedChunk[] {
  const { byWords, byMeaning } = scores;
  const bestInFiles = byWords.map(largestOf);
  const bestByWords = Math.max(Number.MIN_VALUE, largestOf(Float32Array.from(bestInFiles)));
  const wantsSupporting = /test|example|fuzz|bench/i.test(query);
  const names = namesIn(query).map((name) => keyOf(definitionTerm(name)));

  let best: RankedChunk[] = [];
  let threshold = 0;
  const trim = () => {
    best = best.sort((a, b) => b.score - a.score).slice(0, count);
    threshold = best[count - 1]?.score ?? 0;
  };
  for (const [index, { path, digest }] of files.entries()) {
    const words = byWords[index];
    const meaning = byMeaning?.[index];
    const named = definitionsIn(digest, names);
    if (!meaning && named.length === 0 && (bestInFiles[index] ?? 0) / bestByWords <= threshold) continue;
    const fileWeight = !wantsSupporting && isSupporting(path) ? SUPPORTING_WEIGHT : 1;
    for (let chunk = 0; chunk < digest.minor.length; chunk++) {
      const match = (words?.[chunk] ?? 0) / bestByWords + MEANING_WEIGHT * (meaning?.[chunk] ?? 0);
      const weight = digest.minor[chunk] ? fileWeight * MINOR_WEIGHT : fileWeight;
      const score = match * weight + (named.includes(chunk) ? NAMED_BONUS : 0);
      if (score > threshold && best.push({ path, digest, chunk, score }) > 2 * count) trim();
    }
  }
  trim();
  return best.map((found) => ({ ...found, score: found.score % NAMED_BONUS }));
}

/** The best `count` places, at most one for each symbol or section. */
export function bestHits(rank: (chunks: number) => RankedChunk[], count: number): SearchHit[] {
  const hits = new Map<string, SearchHit>();
  for (const { path, digest, chunk, score } of rank(count * CHUNKS_PER_HIT)) {
    if (hits.size >= count) break;
    const place = placesIn(digest)[chunk];
    const key = `${path} ${place?.name || place?.line}`;
    if (place && !hits.has(key)) hits.set(key, { ...place, path, score });
  }
  return [...hits.values()];
}

function largestOf(scores: Float32Array): number {
  let largest = 0;
  for (let at = 0; at < scores.length; at++) largest = Math.max(largest, scores[at] ?? 0);
  return largest;
}

/** The whole query, and those of its words that are written as only identifiers are. */
function namesIn(query: string): string[] {
  const words = query.match(/[\p{L}\d_$]+/gu) ?? [];
  return [...new Set(words.filter((word) => words.length === 1 || /_|\p{Ll}\p{Lu}/u.test(word)))];
}

function definitionsIn({ words }: Digest, keys: number[]): number[] {
  const chunks: number[] = [];
  for (const key of keys) {
    const place = placeOf(words, key);
    let after = place;
    while (words.keys[after] === key) after++;
    for (let at = words.starts[place] ?? 0; at < (words.starts[after] ?? 0); at++)
      chunks.push((words.postings[at] ?? 0) >>> CHUNK_SHIFT);
  }
  return chunks;
}
