import { setTimeout as sleep } from "node:timers/promises";
import { CancelledError, messageOf } from "../../protocol/errors";
import type { IndexMethods } from "../index-worker";
import type { Thread } from "../thread";
import { chooseEmbedder, type EmbedderChoice, NoConsent } from "./choose-embedder";
import type { Embedder, Meaning } from "./embedder";

/** With no more than this many batches left, a search waits for them all. */
const FEW_BATCHES = 8;
const RETRY_AFTER_MS = 120_000;

/** The query's vector, or why there is none. Neither, where the user wants none. */
export interface QueryMeaning {
  meaning?: Meaning | undefined;
  whyByWords?: string | undefined;
}

/** Feeds the index's chunks to one embedder, those that a query needs first. It only passes messages between threads. */
export class Embeddings {
  private readonly lifetime = new AbortController();
  private readonly embedder: Promise<Embedder | undefined>;
  private state: "new" | "awaited" | "ready" = "new";
  private failure: { message: string; retryAt: number } | undefined;
  private background: Promise<void> | undefined;

  constructor(
    private readonly index: Thread<IndexMethods>,
    choice: Omit<EmbedderChoice, "lifetime">,
  ) {
    this.embedder = chooseEmbedder({ ...choice, lifetime: this.lifetime.signal }).finally(() => {
      this.state = "ready";
    });
    this.embedder.catch((error) => this.fail(error));
  }

  /** It failed a while ago, and a new one may do better. */
  get isSpent(): boolean {
    return this.failure !== undefined && Date.now() > this.failure.retryAt;
  }

  /** Embeds a query and its likeliest answers, for at most `patienceMs`. The rest is embedded afterwards. */
  async prepare(query: string, patienceMs: number): Promise<QueryMeaning> {
    if (this.failure) return { whyByWords: this.failure.message };
    const result: QueryMeaning = { whyByWords: "The embedding model is not ready yet." };
    // Only the first search waits for an answer from the user, or for the download.
    if (this.state === "awaited") return result;
    if (this.state === "new") this.state = "awaited";

    const work = async () => {
      const embedder = await this.embedder;
      const [vector] = (await embedder?.embed([query])) ?? [];
      result.whyByWords = undefined;
      if (!embedder || !vector) return;
      result.meaning = { model: embedder.model, vector };
      this.lifetime.signal.throwIfAborted();
      await this.add(embedder, await this.index.call("gistsFor", query, result.meaning, FEW_BATCHES * embedder.batch));
      this.embedAll().catch((error) => this.fail(error));
    };
    const done = work().catch((error) => {
      result.whyByWords = this.fail(error);
      result.meaning = undefined;
    });
    await Promise.race([done, sleep(patienceMs, undefined, { ref: false })]);
    return { ...result };
  }

  /** The name that the vectors are stored under, once there is an embedder. */
  async model(): Promise<string | undefined> {
    return (await this.embedder)?.model;
  }

  embedAll(): Promise<void> {
    const drain = async () => {
      const embedder = await this.embedder;
      while (embedder) {
        this.lifetime.signal.throwIfAborted();
        const gists = await this.index.call("nextGists", embedder.model, embedder.batch);
        if (gists.length === 0) return;
        await this.add(embedder, gists);
      }
    };
    this.background ??= drain().finally(() => {
      this.background = undefined;
    });
    return this.background;
  }

  stop(): void {
    this.lifetime.abort(new CancelledError());
  }

  private async add(embedder: Embedder, gists: string[]): Promise<void> {
    for (let from = 0; from < gists.length; from += embedder.batch) {
      const batch = gists.slice(from, from + embedder.batch);
      const vectors = await embedder.embed(batch);
      this.lifetime.signal.throwIfAborted();
      await this.index.call("addVectors", embedder.model, batch, vectors);
    }
  }

  private fail(error: unknown): string {
    // A question that was closed is not put again.
    const retryAt = error instanceof NoConsent ? Number.POSITIVE_INFINITY : Date.now() + RETRY_AFTER_MS;
    this.failure ??= { message: messageOf(error), retryAt };
    return this.failure.message;
  }
}
