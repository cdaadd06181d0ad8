import type { Host } from "../../protocol/host";

/** What search by meaning needs of the host: the settings, a key, and consent to a download. */
export type EmbeddingHost = Pick<Host, "settings" | "apiKey" | "approve">;

/** A model that turns texts into vectors. */
export interface Embedder {
  /** Vectors are stored under this, and compared only with others of the same. */
  model: string;
  /** How many texts to give it at once. */
  batch: number;
  embed(texts: string[]): Promise<Float32Array[]>;
}

/** A query's vector, and the model that made it. */
export interface Meaning {
  model: string;
  vector: Float32Array;
}
