import type { WordTable } from "../store/digest-schema";
import type { IndexedFile } from "../store/indexer";
import { termsOfQuery } from "../words";
import { CHUNK_SHIFT, FIELDS, type Field, keyOf, keysStartingLike, postingsOf } from "./word-table";

/** Beside a word in a body. */
const WEIGHTS = { name: 6, scope: 1.5, doc: 1.5, otherSpelling: 0.3 };
/** BM25's k1, and its b for a body and for a name. */
const SATURATION = 2;
const LENGTH_EFFECT = { body: 0.75, name: 0.5 };
const SHORTEST_PREFIX = 4;
const SHORTEST_ABBREVIATION = 3;
const LONGEST_ABBREVIATION = 6;
const TYPICAL_NAME_TERMS = 3;

/** A score for each chunk of each file. */
export type Scores = Float32Array[];

/** A range of keys that stands for a term of the query. */
interface Spelling {
  from: number;
  to: number;
  weight: number;
}

/** How well each chunk matches the words of a query, by BM25F. */
export function scoreByWords(files: IndexedFile[], query: string): Scores {
  const tables = files.map(({ digest }) => digest.words);
  const scores = zeroScores(files);
  const chunks = tables.reduce((sum, { bodyLengths }) => sum + bodyLengths.length, 0);
  const averageLength = tables.reduce((sum, table) => sum + totalLength(table), 0) / chunks || 1;

  for (const { from, to, weight } of termsOfQuery(query).flatMap(spellingsOf)) {
    const ranges = tables.map((table) => postingsOf(table, from, to));
    const matches = ranges.reduce((sum, [start, end]) => sum + end - start, 0);
    const rarity = Math.log(1 + (Math.max(0, chunks - matches) + 0.5) / (matches + 0.5));
    for (const [file, [start, end]] of ranges.entries()) {
      const table = tables[file];
      const fileScores = scores[file];
      if (start === end || !table || !fileScores) continue;
      for (const [chunk, frequency] of frequencies(table, start, end, averageLength)) {
        fileScores[chunk] = (fileScores[chunk] ?? 0) + (weight * rarity * frequency) / (frequency + SATURATION);
      }
    }
  }
  return scores;
}

export function zeroScores(files: IndexedFile[]): Scores {
  const all = new Float32Array(files.reduce((sum, { digest }) => sum + digest.minor.length, 0));
  let end = 0;
  return files.map(({ digest: { minor } }) => {
    end += minor.length;
    return all.subarray(end - minor.length, end);
  });
}

/** A term itself; for less, the words that it starts, and those that start it, as `dir` does `directory`. */
function spellingsOf(term: string): Spelling[] {
  const exactly = (text: string, weight: number) => ({ from: keyOf(text), to: keyOf(text) + 1, weight });
  const spellings = [exactly(term, 1)];
  if (term.length >= SHORTEST_PREFIX) spellings.push({ ...keysStartingLike(term), weight: WEIGHTS.otherSpelling });
  for (let length = SHORTEST_ABBREVIATION; length < term.length && length <= LONGEST_ABBREVIATION; length++) {
    spellings.push(exactly(term.slice(0, length), WEIGHTS.otherSpelling));
  }
  return spellings;
}

/** The weighted count of some postings in each chunk that has any. */
function frequencies(table: WordTable, start: number, end: number, averageLength: number): Map<number, number> {
  const { postings, nameLengths, bodyLengths } = table;
  const found = new Map<number, number>();
  for (let at = start; at < end; at++) {
    const posting = postings[at] ?? 0;
    const chunk = posting >>> CHUNK_SHIFT;
    const frequency =
      countIn(posting, FIELDS.body) / dilution(bodyLengths[chunk], averageLength, LENGTH_EFFECT.body) +
      (countIn(posting, FIELDS.name) * WEIGHTS.name) /
        dilution(nameLengths[chunk], TYPICAL_NAME_TERMS, LENGTH_EFFECT.name) +
      countIn(posting, FIELDS.scope) * WEIGHTS.scope +
      countIn(posting, FIELDS.doc) * WEIGHTS.doc;
    found.set(chunk, Math.max(frequency, found.get(chunk) ?? 0));
  }
  return found;
}

function countIn(posting: number, { shift, most }: Field): number {
  return (posting >> shift) & most;
}

/** A word says less of a long text than of a short one. */
function dilution(length: number | undefined, typical: number, effect: number): number {
  return 1 - effect + (effect * (length ?? 0)) / typical;
}

const totalLengths = new WeakMap<WordTable, number>();

function totalLength(table: WordTable): number {
  const total = totalLengths.get(table) ?? table.bodyLengths.reduce((sum, length) => sum + length, 0);
  totalLengths.set(table, total);
  return total;
}
