import { CancelledError, UserError } from "../protocol/errors";
import type { IndexProgress, IndexResult } from "../protocol/search";
import { parseSettings } from "../protocol/settings";
import { homeFolder } from "../workspace/locations";
import type { Workspace } from "../workspace/workspace";
import type { Chain, ChainRequest, ServerAnswers } from "./call-chain";
import type { MappedSymbol } from "./call-map";
import { NoConsent } from "./embedding/choose-embedder";
import type { EmbeddingHost } from "./embedding/embedder";
import { Embeddings } from "./embedding/embeddings";
import type { IndexMethods, IndexWorkerData } from "./index-worker";
import { type HierarchyHost, withLanguageServer } from "./language-server";
import { languageOf } from "./languages";
import type { CodeSymbol } from "./outline";
import { ParserThread } from "./parser-thread";
import type { FoundSymbol } from "./search/find-symbols";
import type { SearchHit } from "./search/ranking";
import { indexFolder } from "./store/index-folder";
import { Thread } from "./thread";

const PROGRESS_EVERY_MS = 5000;

/** What an answer does not cover: files that are too large, minified, unreadable or too many. */
interface Coverage {
  skipped: string[];
}

export interface SearchResult extends Coverage, IndexProgress {
  hits: SearchHit[];
  /** Why meaning did not count, though the settings ask for it. */
  whyByWords?: string | undefined;
}

/**
 * The symbols, calls and words of a workspace, kept under `home` and held by a worker thread. Nothing is
 * read until it is asked for, and each question first catches up with the files and buffers that changed.
 */
export class CodeIndex {
  private readonly parser = new ParserThread();
  private readonly index: Thread<IndexMethods>;
  private readonly lifetime = new AbortController();
  private embeddings: { settings: string; of: Embeddings } | undefined;

  constructor(
    private readonly workspace: Workspace,
    private readonly home = homeFolder(),
  ) {
    const data: IndexWorkerData = { roots: workspace.roots, folder: indexFolder(home, workspace.roots) };
    this.index = new Thread("index-worker.js", data, { transient: false });
  }

  /** The definitions in one file, ignored or not: in source order, outer before inner. It needs no index. */
  async symbolsIn(file: string): Promise<CodeSymbol[]> {
    if (!languageOf(file)) return [];
    const outline = await this.parser.outline(file, await this.workspace.readText(file));
    if (!outline)
      throw new UserError(`${this.workspace.relative(file)} could not be parsed. Split it into smaller files.`);
    return outline.symbols;
  }

  /** The definitions whose name holds `query` in any case: exact matches first, then those that start with it. */
  findSymbols(query: string, limit: number, signal?: AbortSignal): Promise<FoundSymbol[]> {
    return this.ask(signal, () => this.index.call("findSymbols", query, limit, this.workspace.unsavedBuffers()));
  }

  /** The definitions and passages that best match `query`: by words and, given a host whose settings allow, by meaning. */
  async search(query: string, topK: number, signal?: AbortSignal, host?: EmbeddingHost): Promise<SearchResult> {
    const buffers = this.workspace.unsavedBuffers();
    const byWords = await this.ask(signal, () => this.index.call("search", query, topK, buffers));
    if (!host) return byWords;
    const patienceMs = parseSettings(host.settings()).search.waitSeconds * 1000;
    const { meaning, whyByWords } = await this.ask(signal, () => this.embeddingsFor(host).prepare(query, patienceMs));
    return meaning ? this.ask(signal, () => this.index.call("rank", query, topK, meaning)) : { ...byWords, whyByWords };
  }

  /** Who calls or instantiates a definition and what it does, with the editor's language server where that answers. */
  callChain(request: ChainRequest, host: HierarchyHost = {}, signal?: AbortSignal): Promise<Chain & Coverage> {
    const buffers = this.workspace.unsavedBuffers();
    const makeChain = (answers: ServerAnswers) =>
      this.ask(signal, () => this.index.call("callChain", request, answers, buffers));
    return this.ask(signal, () => withLanguageServer(makeChain, host, this.workspace));
  }

  /** The functions of some files and all that they reach, each with what it calls. */
  callMap(files: readonly string[], signal?: AbortSignal): Promise<{ symbols: MappedSymbol[] } & Coverage> {
    return this.ask(signal, () => this.index.call("callMap", files, this.workspace.unsavedBuffers()));
  }

  /** Indexes every file and stores the result. Given a host whose settings allow, it embeds them too. */
  async build(
    options: { host?: EmbeddingHost; onProgress?(progress: IndexProgress): void; signal?: AbortSignal } = {},
  ): Promise<IndexResult> {
    const { host, onProgress, signal } = options;
    const embeddings = host && this.embeddingsFor(host, { askAgain: true });
    const model = await this.ask(signal, async () => embeddings?.model()).catch((error) => {
      if (!(error instanceof NoConsent)) throw error;
    });
    const progress = () => this.ask(signal, () => this.index.call("progress", model ?? undefined));
    const timer = onProgress && setInterval(() => progress().then(onProgress, () => undefined), PROGRESS_EVERY_MS);
    try {
      const built = await this.ask(signal, () => this.index.call("build", this.workspace.unsavedBuffers()));
      if (model) await this.ask(signal, async () => embeddings?.embedAll());
      await this.ask(signal, () => this.index.call("save"));
      return { ...built, embedded: (await progress()).embedded?.done };
    } finally {
      clearInterval(timer);
    }
  }

  /** Stores what has been done so far, and ends the threads. */
  async dispose(): Promise<void> {
    this.lifetime.abort(new CancelledError());
    this.embeddings?.of.stop();
    if (this.index.running) await this.index.call("save").catch(() => undefined);
    await Promise.all([this.index.stop(this.lifetime.signal.reason), this.parser.dispose()]);
  }

  /** The same for as long as the settings are. */
  private embeddingsFor(host: EmbeddingHost, { askAgain } = { askAgain: false }): Embeddings {
    this.lifetime.signal.throwIfAborted();
    const parsed = parseSettings(host.settings());
    const settings = JSON.stringify({ ...parsed.search, waitSeconds: undefined, baseUrl: parsed.baseUrl });
    if (askAgain || this.embeddings?.settings !== settings || this.embeddings.of.isSpent) {
      this.embeddings?.of.stop();
      const of = new Embeddings(this.index, { host, settings: parsed, home: this.home, askAgain });
      this.embeddings = { settings, of };
    }
    return this.embeddings.of;
  }

  /** A question that is cancelled returns at once. The work goes on, and serves the next. */
  private ask<Answer>(signal: AbortSignal | undefined, question: () => Promise<Answer>): Promise<Answer> {
    return new Promise((resolve, reject) => {
      this.lifetime.signal.throwIfAborted();
      signal?.throwIfAborted();
      const cancel = () => reject(signal?.reason);
      question()
        .then(resolve, reject)
        .finally(() => signal?.removeEventListener("abort", cancel));
      signal?.addEventListener("abort", cancel);
    });
  }
}
