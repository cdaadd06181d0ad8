// The entry of the thread that runs a local embedding model. `localEmbedder` is the other end.
import path from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { workerData } from "node:worker_threads";
import { env, LogLevel, pipeline } from "@huggingface/transformers";
import { serve } from "../thread";

export interface EmbedWorkerData {
  modelFolder: string;
  dtype: "q8" | "fp32";
  runtimeFolder: string;
  threads: number;
}

const BATCH = 8;

const { modelFolder, dtype, runtimeFolder, threads }: EmbedWorkerData = workerData;
const runtimeFile = (extension: string) =>
  pathToFileURL(path.join(runtimeFolder, `ort-wasm-simd-threaded.${extension}`)).href;

// Left alone, Transformers.js fetches its runtime from a CDN and what a folder lacks from the hub.
Object.assign(env, { allowRemoteModels: false, useFSCache: false, useWasmCache: false, logLevel: LogLevel.NONE });
Object.assign(env.backends.onnx.wasm ?? {}, {
  wasmPaths: { mjs: runtimeFile("mjs"), wasm: runtimeFile("wasm") },
  numThreads: threads,
});

const load = () => pipeline("feature-extraction", modelFolder, { dtype, device: "cpu" });
let model: ReturnType<typeof load> | undefined;

const methods = {
  async embed(texts: string[]): Promise<Float32Array[]> {
    model ??= load();
    const extract = await model;
    // A batch is padded to its longest text, so texts of a length go together.
    const entries = texts
      .map((text, index) => ({ text, index, tokens: extract.tokenizer.encode(text).length }))
      .sort((a, b) => a.tokens - b.tokens);
    const vectors = new Array<Float32Array>(texts.length);
    for (let from = 0; from < entries.length; from += BATCH) {
      const batch = entries.slice(from, from + BATCH);
      const output = await extract(
        batch.map(({ text }) => text),
        { pooling: "mean" },
      );
      const size = output.size / batch.length;
      for (const [row, { index }] of batch.entries()) {
        vectors[index] = (output.data as Float32Array).slice(row * size, (row + 1) * size);
      }
      // A query need not wait for the rest.
      await nextTurn();
    }
    return vectors;
  },
};

export type EmbedMethods = typeof methods;

serve(methods);
