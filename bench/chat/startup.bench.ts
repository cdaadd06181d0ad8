// How long `faultline ask` takes from its start to its first request, beside pi on the same scripted server.
import { existsSync } from "node:fs";
import { cp, mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { execa } from "execa";
import { assetPath } from "../../src/workspace/locations";
import { scriptedModel } from "../../test/support/scripted-model";
import type { Benchmark } from "../figures";
import { median } from "../statistics";

const PI = { name: "@mariozechner/pi-coding-agent", version: "0.73.1" };
const ROUNDS = 9;
const QUESTION = "What does this project do?";

async function installPi(): Promise<string> {
  const folder = assetPath(".cache/third-party", `npm-pi-${PI.version}`);
  const program = path.join(folder, "node_modules", PI.name, "dist/cli.js");
  if (!existsSync(program)) {
    await mkdir(folder, { recursive: true });
    await execa("npm", ["install", "--prefix", folder, "--ignore-scripts", "--no-audit", `${PI.name}@${PI.version}`]);
  }
  return program;
}

const startup: Benchmark = async () => {
  const pi = await installPi();
  await execa(process.execPath, [assetPath("esbuild.mjs")]);
  const home = await mkdtemp(path.join(tmpdir(), "faultline-startup-"));
  const cwd = path.join(home, "project");
  let arrived = { at: 0, bytes: 0 };
  const server = await scriptedModel((request) => {
    arrived = { at: performance.now(), bytes: Buffer.byteLength(JSON.stringify(request)) };
    return { text: "It logs sensors." };
  });
  try {
    await cp(assetPath("examples/sensor-log"), cwd, { recursive: true });
    const scripted = {
      baseUrl: server.baseUrl,
      api: "openai-completions",
      apiKey: "none",
      models: [{ id: "scripted" }],
    };
    await mkdir(path.join(home, ".pi/agent"), { recursive: true });
    await writeFile(path.join(home, ".pi/agent/models.json"), JSON.stringify({ providers: { scripted } }));

    // Each has a new home, so the first round is a first start. PI_OFFLINE keeps pi from looking for updates.
    const env = { PATH: process.env.PATH, HOME: home, PI_OFFLINE: "1", ...server.env };
    const firstRequest = async (args: string[]) => {
      const started = performance.now();
      await execa(process.execPath, args, { cwd, env, extendEnv: false, stdin: "ignore", timeout: 60_000 });
      if (arrived.at < started) throw new Error(`${args[0]} sent no request.`);
      return { ms: arrived.at - started, bytes: arrived.bytes };
    };
    const rounds = [];
    for (let round = 0; round <= ROUNDS; round++) {
      rounds.push({
        ours: await firstRequest([assetPath("dist/cli.js"), "ask", QUESTION]),
        theirs: await firstRequest([pi, "--provider", "scripted", "--model", "scripted", "--print", QUESTION]),
      });
    }
    const [first, ...later] = rounds;
    if (!first) throw new Error("No round was run.");
    const ours = median(later.map((each) => each.ours.ms));
    const theirs = median(later.map((each) => each.theirs.ms));
    return [
      {
        measure: "Start to first request, beside pi",
        value: ours / theirs,
        unit: "×",
        target: { atMost: 0.5 },
        detail: `${ours.toFixed(0)} ms and ${theirs.toFixed(0)} ms, medians of ${ROUNDS} alternating runs; pi ${PI.version}`,
      },
      {
        measure: "The very first start, beside pi's median",
        value: first.ours.ms / theirs,
        unit: "×",
        detail: `${first.ours.ms.toFixed(0)} ms`,
      },
      {
        measure: "First request, tools included",
        value: first.ours.bytes / 1000,
        unit: "KB",
        target: { atMost: 12 },
        detail: `${server.requests[0]?.tools?.length} tools; pi sends ${(first.theirs.bytes / 1000).toFixed(1)} KB with ${server.requests[1]?.tools?.length}`,
      },
    ];
  } finally {
    await server.close();
    await rm(home, { recursive: true, force: true });
  }
};

export default startup;
