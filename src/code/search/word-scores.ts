import type { WordTable } from "../store/digest-schema";
import type { IndexedFile } from "../store/indexer";
import { termsOfQuery } from "../words";
import { CHUNK_SHIFT, FIELDS, type Field, keyOf, keysStartingLike, placeOf } from "./word-table";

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

  const spellings = termsOfQuery(query)
    .flatMap(spellingsOf)
    .sort((a, b) => a.from - b.from);
  const { ranges, matches } = findPostings(tables, spellings);
  const worths = spellings.map(({ weight }, index) => weight * rarity(matches[index] ?? 0, chunks));

  const frequencies = new Float64Array(tables.reduce((most, { bodyLengths }) => Math.max(most, bodyLengths.length), 0));
  let range = 0;
  for (const [file, table] of tables.entries()) {
    const fileScores = scores[file] ?? new Float32Array();
    for (const worth of worths) {
      const start = ranges[range++] ?? 0;
      const end = ranges[range++] ?? 0;
      if (start === end) continue;
      // Of a chunk's several words that start like the term, the most frequent counts.
      for (let at = start; at < end; at++) {
        const posting = table.postings[at] ?? 0;
        const chunk = posting >>> CHUNK_SHIFT;
        frequencies[chunk] = Math.max(frequencies[chunk] ?? 0, frequencyOf(posting, table, averageLength));
      }
      for (let at = start; at < end; at++) {
        const chunk = (table.postings[at] ?? 0) >>> CHUNK_SHIFT;
        const frequency = frequencies[chunk] ?? 0;
        fileScores[chunk] = (fileScores[chunk] ?? 0) + (worth * frequency) / (frequency + SATURATION);
        frequencies[chunk] = 0;
      }
    }
  }
  return scores;
}

/**
 * The start and end of each spelling's postings in each table, and how many each has in all. `spellings` ascend.
 * It goes table by table, since bringing a table into the processor's cache costs more than searching it.
 */
function findPostings(tables: WordTable[], spellings: Spelling[]): { ranges: Uint32Array; matches: Uint32Array } {
  const ranges = new Uint32Array(2 * tables.length * spellings.length);
  const matches = new Uint32Array(spellings.length);
  let range = 0;
  for (const table of tables) {
    const { keys, starts } = table;
    let first = 0;
    for (let index = 0; index < spellings.length; index++) {
      const { from, to } = spellings[index] as Spelling;
      first = placeOf(table, from, first);
      let after = first;
      while ((keys[after] ?? to) < to) after++;
      const start = starts[first] ?? 0;
      const end = starts[after] ?? 0;
      ranges[range++] = start;
      ranges[range++] = end;
      matches[index] = (matches[index] ?? 0) + end - start;
    }
  }
  return { ranges, matches };
}

function rarity(matches: number, chunks: number): number {
  return Math.log(1 + (Math.max(0, chunks - matches) + 0.5) / (matches + 0.5));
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

/** The weighted count of a word in one chunk. */
function frequencyOf(posting: number, { nameLengths, bodyLengths }: WordTable, averageLength: number): number {
  const chunk = posting >>> CHUNK_SHIFT;
  return (
    countIn(posting, FIELDS.body) / dilution(bodyLengths[chunk], averageLength, LENGTH_EFFECT.body) +
    (countIn(posting, FIELDS.name) * WEIGHTS.name) /
      dilution(nameLengths[chunk], TYPICAL_NAME_TERMS, LENGTH_EFFECT.name) +
    countIn(posting, FIELDS.scope) * WEIGHTS.scope +
    countIn(posting, FIELDS.doc) * WEIGHTS.doc
  );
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
