import { existsSync, statSync } from "node:fs";
import { availableParallelism } from "node:os";
import path from "node:path";
import { messageOf, UserError } from "../../protocol/errors";
import { assetPath } from "../../workspace/locations";
import { Thread } from "../thread";
import type { EmbedMethods, EmbedWorkerData } from "./embed-worker";
import type { Embedder } from "./embedder";

const MOST_THREADS = 4;
const WEIGHT_FILES = { q8: "onnx/model_quantized.onnx", fp32: "onnx/model.onnx" } as const;
const OTHER_FILES = ["config.json", "tokenizer.json", "tokenizer_config.json"];

/** Runs the ONNX model in `folder` on a thread of its own, until `lifetime` ends. `name` stands for known weights. */
export function localEmbedder(folder: string, lifetime: AbortSignal, name?: string): Embedder {
  const has = (file: string) => existsSync(path.join(folder, file));
  const dtype = has(WEIGHT_FILES.q8) ? "q8" : "fp32";
  const missing = [WEIGHT_FILES[dtype], ...OTHER_FILES].filter((file) => !has(file));
  if (missing.length > 0) {
    throw new UserError(`${folder} has no ${missing.join(", ")}. Correct or clear faultline.search.modelFolder.`);
  }

  const threads = Math.min(MOST_THREADS, Math.ceil(availableParallelism() / 2));
  const data: EmbedWorkerData = { modelFolder: folder, dtype, runtimeFolder: assetPath("dist/onnx"), threads };
  const thread = new Thread<EmbedMethods>("embed-worker.js", data, { transient: true });
  lifetime.addEventListener("abort", () => void thread.stop(lifetime.reason));
  const { size, mtimeMs } = statSync(path.join(folder, WEIGHT_FILES[dtype]));
  return {
    model: name ?? `${folder} ${size} ${mtimeMs}`,
    batch: 32,
    async embed(texts) {
      lifetime.throwIfAborted();
      try {
        return await thread.call("embed", texts);
      } catch (error) {
        await thread.stop(error);
        lifetime.throwIfAborted();
        throw new UserError(`The model in ${folder} does not run (${messageOf(error)}). Remove or replace it.`);
      }
    },
  };
}
