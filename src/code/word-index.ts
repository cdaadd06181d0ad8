import { setImmediate as nextTurn } from "node:timers/promises";
import MiniSearch from "minisearch";
import type { Chunk } from "./chunks";
import { termsOf, termsOfQuery } from "./words";

/** A chunk that matched, with the terms that it matched. */
export interface SearchHit extends Pick<Chunk, "name" | "kind" | "line" | "endLine"> {
  path: string;
  score: number;
  terms: string[];
}

type Place = Omit<SearchHit, "score" | "terms">;

const FIELD_WEIGHTS = { name: 3, doc: 1.5, path: 0.7, body: 1 };
const TEST_OR_VENDORED = /(^|[/_.-])(tests?|testing|spec|examples?|vendor|third[_-]?party|changelog)([/_.-]|$)/i;
const CHUNKS_PER_TURN = 50;

/** Ranks chunks by the words that they share with a query (BM25). */
export class WordIndex {
  private readonly engine = new MiniSearch({
    fields: Object.keys(FIELD_WEIGHTS),
    tokenize: termsOf,
    processTerm: (term) => term,
    // Cleaning up runs on a timer, which would keep the command line alive.
    autoVacuum: false,
  });
  private readonly places = new Map<number, Place>();
  private readonly idsByPath = new Map<string, number[]>();
  private nextId = 0;

  /** Replaces what is known of a file. Other work on this thread gets its turns meanwhile. */
  async set(path: string, chunks: Chunk[]): Promise<void> {
    this.delete(path);
    const ids: number[] = [];
    this.idsByPath.set(path, ids);
    for (const { doc, body, ...place } of chunks) {
      const id = this.nextId++;
      ids.push(id);
      this.places.set(id, { ...place, path });
      this.engine.add({ id, name: place.name, doc, path, body });
      if (id % CHUNKS_PER_TURN === 0) await nextTurn();
    }
  }

  delete(path: string): void {
    for (const id of this.idsByPath.get(path) ?? []) {
      this.engine.discard(id);
      this.places.delete(id);
    }
    this.idsByPath.delete(path);
  }

  /** The best chunks, at most one for each symbol or section. */
  search(query: string, count: number): SearchHit[] {
    const terms = termsOfQuery(query);
    const results = this.engine.search(query, {
      tokenize: () => terms,
      boost: FIELD_WEIGHTS,
      prefix: (term) => term.length >= 4,
    });

    const hits = results.flatMap((result) => {
      const place = this.places.get(result.id);
      return place ? [{ ...place, score: result.score * prior(place, query), terms: result.terms }] : [];
    });
    const best = new Map<string, SearchHit>();
    for (const hit of hits.sort((a, b) => b.score - a.score)) {
      if (best.size >= count) break;
      const key = `${hit.path} ${hit.name || hit.line}`;
      if (!best.has(key)) best.set(key, hit);
    }
    return [...best.values()];
  }
}

/** People look for the definition they named, and for the product's own code before its tests. */
function prior({ path, name, kind }: Place, query: string): number {
  const named = name === query.trim() || name.split(/::|\./).at(-1) === query.trim() ? 10 : 1;
  const aside = TEST_OR_VENDORED.test(path) && !/test|example/i.test(query) ? 0.5 : 1;
  return named * aside * (kind === "text" || kind === "macro" ? 0.7 : 1);
}
