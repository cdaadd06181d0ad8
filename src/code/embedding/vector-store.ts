import { hash } from "node:crypto";
import path from "node:path";
import { z } from "zod";
import { type Scores, zeroScores } from "../search/word-scores";
import { readCacheFile, writeCacheFile } from "../store/cache-file";
import type { IndexedFile } from "../store/indexer";
import { keyOfGist } from "./gist";

const FORMAT = {
  version: "1",
  schema: z.object({
    keys: z.instanceof(Float64Array),
    lengths: z.instanceof(Float32Array),
    values: z.instanceof(Int8Array),
  }),
};

/** A byte a dimension takes a quarter of the room of a float. */
interface Vector {
  values: Int8Array;
  length: number;
}

/** One model's vectors, by the hash of the text that each stands for. */
export class VectorStore {
  private readonly vectors = new Map<number, Vector>();
  private readonly file: string;
  private dimensions: number | undefined;
  private changed = false;

  private constructor(folder: string, model: string) {
    this.file = path.join(folder, `vectors-${hash("sha1", model).slice(0, 12)}.bin`);
  }

  static async open(folder: string, model: string): Promise<VectorStore> {
    const store = new VectorStore(folder, model);
    await store.addStored();
    return store;
  }

  has(key: number): boolean {
    return this.vectors.has(key);
  }

  /** A server may change its model and keep the name. Vectors of another size are that other model's. */
  expect(dimensions: number): void {
    if (this.dimensions !== dimensions) this.vectors.clear();
    this.dimensions = dimensions;
  }

  add(gist: string, vector: Float32Array): void {
    this.expect(vector.length);
    const largest = vector.reduce((most, value) => Math.max(most, Math.abs(value)), 0) || 1;
    const values = Int8Array.from(vector, (value) => Math.round((127 * value) / largest));
    this.vectors.set(keyOfGist(gist), { values, length: Math.hypot(...values) || 1 });
    this.changed = true;
  }

  /**
   * By how many standard deviations each chunk is more like the query than the average chunk is, which
   * means the same for any model. It is 0 for those that are less like it, and those with no vector yet.
   */
  score(files: IndexedFile[], query: Float32Array): Scores {
    const scores = zeroScores(files);
    let [count, sum, squares] = [0, 0, 0];
    for (const [index, { digest }] of files.entries()) {
      const likenesses = digest.gistKeys.map((key) => likeness(this.vectors.get(key), query));
      scores[index]?.set(likenesses);
      for (const value of likenesses.filter(Number.isFinite)) {
        count++;
        sum += value;
        squares += value * value;
      }
    }
    const mean = sum / count;
    const deviation = Math.sqrt(squares / count - mean * mean);
    const standardised = (value: number) => (deviation > 0 && value > mean ? (value - mean) / deviation : 0);
    return scores.map((fileScores) => fileScores.map(standardised));
  }

  /** Keeps what another process has stored meanwhile. Given all the files, it drops the vectors that none of them has. */
  async save(allFiles: IndexedFile[] | undefined): Promise<void> {
    const live = allFiles && new Set(allFiles.flatMap(({ digest }) => [...digest.gistKeys]));
    const unused = () => (live ? [...this.vectors.keys()].filter((key) => !live.has(key)) : []);
    if (!this.changed && unused().length === 0) return;
    await this.addStored();
    for (const key of unused()) this.vectors.delete(key);

    const size = this.dimensions ?? 0;
    const vectors = [...this.vectors.values()];
    const values = new Int8Array(vectors.length * size);
    for (const [index, vector] of vectors.entries()) values.set(vector.values, index * size);
    const lengths = Float32Array.from(vectors, ({ length }) => length);
    this.changed = false;
    await writeCacheFile(this.file, FORMAT, { keys: Float64Array.from(this.vectors.keys()), lengths, values });
  }

  private async addStored(): Promise<void> {
    const stored = await readCacheFile(this.file, FORMAT);
    if (!stored?.keys.length) return;
    const size = stored.values.length / stored.keys.length;
    this.dimensions ??= size;
    if (size !== this.dimensions) return;
    // All are replaced, so that they share one buffer and earlier ones can be freed.
    for (const [index, key] of stored.keys.entries()) {
      const values = stored.values.subarray(index * size, (index + 1) * size);
      this.vectors.set(key, { values, length: stored.lengths[index] ?? 1 });
    }
  }
}

function likeness(vector: Vector | undefined, query: Float32Array): number {
  if (!vector) return Number.NaN;
  const { values, length } = vector;
  let product = 0;
  for (let at = 0; at < values.length; at++) product += (values[at] ?? 0) * (query[at] ?? 0);
  return product / length;
}
