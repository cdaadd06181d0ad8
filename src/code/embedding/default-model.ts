// The embedding model that Faultline offers to download.
import { webcrypto } from "node:crypto";
import { existsSync } from "node:fs";
import path from "node:path";
import { UserError } from "../../protocol/errors";
import type { ApprovalRequest } from "../../protocol/host";
import { writeAtomic } from "../../workspace/stored-files";
import { whyUnreachable } from "./fetch-failure";

export const DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2";
const HUB = "https://huggingface.co";
const WEIGHTS = "onnx/model_quantized.onnx";
const WEIGHTS_SHA256 = "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1";
const FILES = ["config.json", "tokenizer_config.json", "tokenizer.json", WEIGHTS];
const STALL_SECONDS = 30;
const LONGEST_STALL_SECONDS = 3600;
const MOST_BYTES = 32 * 1024 * 1024;

const hub = () => process.env.HF_ENDPOINT?.replace(/\/+$/, "") || HUB;

export function defaultModelFolder(home: string): string {
  return path.join(home, "models", ...DEFAULT_MODEL.split("/"));
}

export function missingFiles(folder: string): string[] {
  return FILES.filter((file) => !existsSync(path.join(folder, file)));
}

export function downloadQuestion(): ApprovalRequest {
  const source = URL.canParse(hub()) ? new URL(hub()).host : hub();
  return {
    kind: "download",
    title: "Download a model to search code by meaning?",
    detail: `${DEFAULT_MODEL} (24 MB, Apache 2.0), from ${source}. It runs on this machine, and no code leaves it. Search by words works without it.`,
  };
}

/** Honours `HF_ENDPOINT`, `HF_TOKEN`, `HF_HUB_OFFLINE` and `HF_HUB_DOWNLOAD_TIMEOUT`, as Hugging Face's clients do. */
export async function downloadDefaultModel(folder: string, signal: AbortSignal): Promise<void> {
  try {
    for (const file of missingFiles(folder)) {
      if (/^(1|on|yes|true)$/i.test(process.env.HF_HUB_OFFLINE ?? "")) throw new Error("HF_HUB_OFFLINE is set");
      const bytes = await fetchWhole(`${hub()}/${DEFAULT_MODEL}/resolve/main/${file}`, signal);
      // A proxy's login page, or half a file, must not pass for the model.
      if (!(await isGenuine(file, bytes))) throw new Error(`${file} is not what it should be`);
      await writeAtomic(path.join(folder, file), bytes);
    }
  } catch (error) {
    signal.throwIfAborted();
    throw new UserError(
      `${DEFAULT_MODEL} could not be downloaded (${whyUnreachable(error)}). Check the network, name a mirror in HF_ENDPOINT, or give a copy in faultline.search.modelFolder.`,
    );
  }
}

async function isGenuine(file: string, bytes: Buffer<ArrayBuffer>): Promise<boolean> {
  if (file === WEIGHTS)
    return Buffer.from(await webcrypto.subtle.digest("SHA-256", bytes)).toString("hex") === WEIGHTS_SHA256;
  try {
    return typeof JSON.parse(bytes.toString()) === "object";
  } catch {
    return false;
  }
}

async function fetchWhole(url: string, signal: AbortSignal): Promise<Buffer<ArrayBuffer>> {
  const { HF_TOKEN, HF_HUB_DOWNLOAD_TIMEOUT } = process.env;
  const stalled = new AbortController();
  const seconds = Math.min(Number(HF_HUB_DOWNLOAD_TIMEOUT) || STALL_SECONDS, LONGEST_STALL_SECONDS);
  const timer = setTimeout(() => stalled.abort(new Error(`nothing came for ${seconds} s`)), seconds * 1000);
  try {
    const headers: Record<string, string> = HF_TOKEN ? { authorization: `Bearer ${HF_TOKEN.trim()}` } : {};
    const response = await fetch(url, { headers, signal: AbortSignal.any([signal, stalled.signal]) });
    if (!response.ok || !response.body) throw new Error(`the server answered ${response.status}`);
    const pieces: Uint8Array[] = [];
    let size = 0;
    for await (const piece of response.body) {
      timer.refresh();
      pieces.push(piece);
      size += piece.length;
      if (size > MOST_BYTES) throw new Error("the file is too large");
    }
    return Buffer.concat(pieces);
  } finally {
    clearTimeout(timer);
  }
}
