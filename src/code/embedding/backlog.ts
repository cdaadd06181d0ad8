// Which chunks have no vector yet.
import { gistsIn } from "../store/digest";
import type { IndexedFile } from "../store/indexer";
import type { VectorStore } from "./vector-store";

/** The first `most` distinct gists that have no vector. An entry with a `chunk` stands for that chunk alone. */
export function gistsToEmbed(
  places: (IndexedFile & { chunk?: number })[],
  vectors: VectorStore,
  most: number,
  mayShow: (file: string) => boolean = () => true,
): string[] {
  const wanted = new Set<string>();
  for (const { path, digest, chunk: only } of places) {
    let gists: string[] | undefined;
    for (const [chunk, key] of digest.gistKeys.entries()) {
      if (vectors.has(key) || (only !== undefined && chunk !== only)) continue;
      if (!gists && !mayShow(path)) break;
      gists ??= gistsIn(digest);
      if (wanted.add(gists[chunk] ?? "").size >= most) return [...wanted];
    }
  }
  return [...wanted];
}

export function vectorProgress(files: IndexedFile[], vectors: VectorStore): { done: number; total: number } {
  const progress = { done: 0, total: 0 };
  for (const { digest } of files) {
    progress.total += digest.gistKeys.length;
    for (const key of digest.gistKeys) if (vectors.has(key)) progress.done++;
  }
  return progress;
}
