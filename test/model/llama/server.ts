import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rename, rm, writeFile } from "node:fs/promises";
import type { AddressInfo } from "node:net";
import { createServer } from "node:net";
import path from "node:path";
import { execa } from "execa";
import { vi } from "vitest";
import { ensureEnvironment } from "../../../scripts/toolchain.mjs";
import { assetPath } from "../../../src/workspace/locations";

const MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct";
const FILES = ["config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors"];
const LLAMA = {
  name: "llama",
  contents: "llama.cpp",
  packages: ["llama.cpp=9222=cpu*", "gguf", "numpy"],
  programs: ["llama-server", "python"],
};

async function modelFile(python: string): Promise<string> {
  const file = assetPath(".cache/third-party", `${path.basename(MODEL)}.gguf`);
  if (existsSync(file)) return file;
  await mkdir(path.dirname(file), { recursive: true });
  const scratch = await mkdtemp(path.join(path.dirname(file), "partial-"));
  try {
    for (const name of FILES) {
      const response = await fetch(`https://huggingface.co/${MODEL}/resolve/main/${name}`);
      if (!response.ok || !response.body) throw new Error(`Could not download ${name} of ${MODEL}: ${response.status}`);
      await writeFile(path.join(scratch, name), response.body);
    }
    await execa(python, [path.join(import.meta.dirname, "to_gguf.py"), scratch, path.join(scratch, "model.gguf")]);
    await rename(path.join(scratch, "model.gguf"), file);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
  return file;
}

async function freePort(): Promise<number> {
  const server = createServer();
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  const { port } = server.address() as AddressInfo;
  await new Promise((closed) => server.close(closed));
  return port;
}

/** A real llama.cpp server on loopback, with a model that is far too small for the work. */
export async function llamaServer(...flags: string[]) {
  const bin = await ensureEnvironment(LLAMA);
  const model = await modelFile(path.join(bin, "python"));
  const port = await freePort();
  const fixed = ["--jinja", "--threads", "1", "--parallel", "1", "--seed", "1", "--n-predict", "24", "--no-warmup"];
  const address = ["--host", "127.0.0.1", "--port", String(port)];
  const server = execa(
    path.join(bin, "llama-server"),
    ["--model", model, "--device", "none", ...address, ...fixed, ...flags],
    {
      reject: false,
      all: true,
    },
  );
  const url = `http://127.0.0.1:${port}`;
  const isUp = async () => {
    if (server.exitCode === null && !(await fetch(`${url}/health`)).ok) throw new Error("llama.cpp is still loading");
  };
  await vi.waitFor(isUp, { timeout: 120_000, interval: 200 });
  if (server.exitCode !== null) throw new Error(`llama.cpp stopped:\n${(await server).all}`);
  return {
    env: { FAULTLINE_MODEL: "openai/small", OPENAI_BASE_URL: `${url}/v1` },
    async close() {
      server.kill("SIGKILL");
      await server;
    },
  };
}
