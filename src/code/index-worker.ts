// The entry of the thread that holds the index. `CodeIndex` is the other end.
import { hash } from "node:crypto";
import { readFileSync } from "node:fs";
import { workerData } from "node:worker_threads";
import { assetPath } from "../workspace/locations";
import { Workspace } from "../workspace/workspace";
import { type ChainRequest, chainOf, type ServerAnswers } from "./call-chain";
import type { CallGraph } from "./call-graph";
import { callMapOf } from "./call-map";
import { gistsToEmbed, vectorProgress } from "./embedding/backlog";
import type { Meaning } from "./embedding/embedder";
import { VectorStore } from "./embedding/vector-store";
import { languageOf } from "./languages";
import { ParserThread } from "./parser-thread";
import { findSymbols } from "./search/find-symbols";
import { bestHits, rankChunks } from "./search/ranking";
import { scoreByWords } from "./search/word-scores";
import { bearsOnCalls, GraphCache } from "./store/graph-cache";
import { tendFolder } from "./store/index-folder";
import { Indexer } from "./store/indexer";
import { likeliestFor } from "./store/likeliest";
import { RecordStore } from "./store/record-store";
import { serve } from "./thread";

export interface IndexWorkerData {
  roots: readonly string[];
  folder: string;
}

type Buffers = ReadonlyMap<string, string>;

/** What a kill can lose. */
const SAVE_AFTER_MS = 10_000;
/** How many of the best matches by words are embedded ahead of the rest. */
const LIKELIEST_CHUNKS = 40;

const { roots, folder }: IndexWorkerData = workerData;
// Records are whatever the parser's bundle made of a file, so any change to that makes a new version.
const records = new RecordStore(folder, `1 ${hash("sha1", readFileSync(assetPath("dist/parse-worker.js")))}`);
const workspace = new Workspace({ roots });
const parser = new ParserThread();
const indexer = new Indexer(workspace, records, parser, saveSoon);
const graphs = new GraphCache();
const vectorStores = new Map<string, Promise<VectorStore>>();
let saves: Promise<unknown> = Promise.resolve();
let saveTimer: NodeJS.Timeout | undefined;

function save(): Promise<void> {
  clearTimeout(saveTimer);
  saveTimer = undefined;
  const saved = saves.then(async () => {
    await tendFolder(folder, roots);
    await records.save();
    for (const opening of vectorStores.values()) {
      const store = await opening;
      const { done, total } = indexer.progress();
      await store.save(total > 0 && done === total ? indexer.current() : undefined);
    }
  });
  saves = saved.catch(() => undefined);
  return saved;
}

/** An index that cannot be stored still answers. */
function saveSoon(): void {
  saveTimer ??= setTimeout(() => save().catch(() => undefined), SAVE_AFTER_MS);
}

function vectorsOf(model: string): Promise<VectorStore> {
  const store = vectorStores.get(model) ?? VectorStore.open(folder, model);
  vectorStores.set(model, store);
  return store;
}

/** Catches up with as much as `query` needs, and goes on with the rest. A failure there meets the next question too. */
async function catchUpFor(query: string, buffers: Buffers): Promise<void> {
  await indexer.finish(likeliestFor(query, await indexer.refresh(buffers)));
  indexer.finishAll().catch(() => undefined);
}

async function rank(query: string, topK: number, meaning?: Meaning) {
  const vectors = meaning && (await vectorsOf(meaning.model));
  const files = indexer.current();
  if (meaning) vectors?.expect(meaning.vector.length);
  const scores = { byWords: scoreByWords(files, query), byMeaning: meaning && vectors?.score(files, meaning.vector) };
  return {
    hits: bestHits((count) => rankChunks(files, query, scores, count), topK),
    skipped: indexer.skipped(),
    indexed: indexer.progress(),
    embedded: vectors && vectorProgress(files, vectors),
  };
}

/**
 * An answer with a file missing would mislead, so this waits for the definitions of all the source. It then
 * parses the bodies in the files that the answer reaches, and asks again, until it reaches no more.
 */
async function fromGraph<Answer>(buffers: Buffers, ask: (graph: CallGraph) => Answer) {
  const tried = new Set<string>();
  for (;;) {
    await indexer.finish((await indexer.refresh(buffers)).filter(({ path }) => bearsOnCalls(path)));
    const graph = graphs.of(indexer.current());
    const answer = ask(graph);
    const needed = graph.takeNeeded();
    const untried = needed.filter((file) => !tried.has(file));
    if (untried.length === 0) {
      await parser.shed();
      return { ...answer, skipped: [...indexer.skipped().filter(languageOf), ...needed] };
    }
    for (const file of untried) tried.add(file);
    await indexer.completeOutlines(untried, buffers);
  }
}

const methods = {
  async search(query: string, topK: number, buffers: Buffers) {
    await catchUpFor(query, buffers);
    return rank(query, topK);
  },

  /** Ranks again, as the files were at the latest search. */
  rank,

  async findSymbols(query: string, limit: number, buffers: Buffers) {
    await catchUpFor(query, buffers);
    return findSymbols(indexer.current(), query, limit);
  },

  callChain(request: ChainRequest, answers: ServerAnswers, buffers: Buffers) {
    return fromGraph(buffers, (graph) => chainOf(graph, request, answers));
  },

  callMap(files: readonly string[], buffers: Buffers) {
    return fromGraph(buffers, (graph) => ({ symbols: callMapOf(graph, files) }));
  },

  async build(buffers: Buffers) {
    await indexer.refresh(buffers);
    await indexer.finishAll();
    return { files: indexer.current().length, parsed: indexer.parsed, skipped: indexer.skipped() };
  },

  async progress(model: string | undefined) {
    const vectors = model === undefined ? undefined : await vectorsOf(model);
    return { indexed: indexer.progress(), embedded: vectors && vectorProgress(indexer.current(), vectors) };
  },

  /** What to embed before `query` is answered: all that is left if that is at most `few`, or else its best matches. */
  async gistsFor(query: string, { model, vector }: Meaning, few: number) {
    const vectors = await vectorsOf(model);
    vectors.expect(vector.length);
    const files = indexer.current();
    const best = rankChunks(files, query, { byWords: scoreByWords(files, query) }, LIKELIEST_CHUNKS);
    const rest = gistsToEmbed(files, vectors, few + 1);
    return [...new Set([...gistsToEmbed(best, vectors, few), ...(rest.length <= few ? rest : [])])];
  },

  /** The next texts to embed. Words come first, so this waits for them. */
  async nextGists(model: string, count: number) {
    const vectors = await vectorsOf(model);
    await indexer.finishAll();
    // This goes on between questions, and a provider must not be sent what was withheld since the last.
    const mayShow = (file: string) => !workspace.isWithheld(workspace.absolute(file));
    return gistsToEmbed(indexer.current(), vectors, count, mayShow);
  },

  async addVectors(model: string, gists: string[], vectors: Float32Array[]) {
    const store = await vectorsOf(model);
    for (const [index, vector] of vectors.entries()) store.add(gists[index] ?? "", vector);
    saveSoon();
  },

  save,
};

export type IndexMethods = typeof methods;

serve(methods);
