import { setImmediate as nextTurn } from "node:timers/promises";
import MiniSearch from "minisearch";
import type { Chunk } from "./chunks";
import { isSupporting } from "./file-roles";
import { termsOf, termsOfQuery } from "./words";

/** A chunk that matched, with the terms that it matched. */
export interface SearchHit extends Pick<Chunk, "name" | "kind" | "line" | "endLine"> {
  path: string;
  score: number;
  terms: string[];
}

type Place = Omit<SearchHit, "score" | "terms">;

const FIELD_WEIGHTS = { name: 3, doc: 1.5, path: 0.7, body: 1 };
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
    const ranked = hits.sort((a, b) => b.score - a.score);
    // Whoever spells out a name wants its definition before the code that uses it.
    const names = namesIn(query);
    const named = ranked.filter(({ name, kind }) => kind !== "section" && names.has(name.split(/::|\./).at(-1) ?? ""));
    const best = new Map<string, SearchHit>();
    for (const hit of [...named, ...ranked]) {
      if (best.size >= count) break;
      const key = `${hit.path} ${hit.name || hit.line}`;
      if (!best.has(key)) best.set(key, hit);
    }
    return [...best.values()];
  }
}

/** The whole query, and those of its words that are written as only identifiers are. */
function namesIn(query: string): Set<string> {
  const words = query.match(/[\p{L}\d_$]+/gu) ?? [];
  return new Set(words.filter((word) => words.length === 1 || /_|\p{Ll}\p{Lu}/u.test(word)));
}

function prior({ path, kind }: Place, query: string): number {
  const aside = isSupporting(path) && !/test|example|fuzz|bench/i.test(query) ? 0.5 : 1;
  return aside * (kind === "text" || kind === "macro" ? 0.7 : 1);
}
