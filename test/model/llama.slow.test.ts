import { cpSync } from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { assetPath } from "../../src/workspace/locations";
import { faultline } from "../support/cli";
import { tempFolder } from "../support/temp-workspace";
import { llamaServer } from "./llama/server";

const WITH_TOOLS = ["--chat-template-file", path.join(import.meta.dirname, "llama/with-tools.jinja")];

async function run(example: string, args: string[], env: Record<string, string>) {
  const root = tempFolder();
  cpSync(assetPath("examples", example), root, { recursive: true });
  const { exitCode, stdout } = await faultline(root, [...args, "--json"], env);
  return { exitCode, result: JSON.parse(stdout) };
}

describe("with a model that cannot do the work, every mode ends honestly", () => {
  let server: Awaited<ReturnType<typeof llamaServer>>;
  beforeAll(async () => {
    server = await llamaServer(...WITH_TOOLS);
  });
  afterAll(() => server?.close());

  test("a chat streams its answer, with the server's count of tokens", async () => {
    const { exitCode, result } = await run("sensor-log", ["ask", "What is the capital of France?"], server.env);
    expect(result.text).toMatch(/\w/);
    expect(exitCode).toBe(result.unfinished ? 3 : 0);
    expect(result.usage.inputTokens).toBeGreaterThan(1000);
  });

  test("a fuzz run still finds what the rules find", async () => {
    const args = ["fuzz", "sensor_log.c", "sensor_log_decode", "--set", "budget.requests=2"];
    const { exitCode, result } = await run("sensor-log", args, server.env);
    expect([exitCode, result]).toMatchObject([1, { usage: { requests: 2 }, findings: [{ verdict: "confirmed" }] }]);
  });

  test("a verification signs nothing off, and can be resumed", async () => {
    const { exitCode, result } = await run("token-bucket", ["verify", "token_bucket.sv"], server.env);
    expect([exitCode, result]).toMatchObject([3, { outcome: "inconclusive", resumable: true, findings: [] }]);
  });
});

test.each([
  ["has no place for tools", [], /chat template has no place/],
  ["has too small a window", [...WITH_TOOLS, "--ctx-size", "512"], /too long.*context size/],
])("a server that %s is an error that says so", async (_what, flags, message) => {
  const server = await llamaServer(...flags);
  onTestFinished(() => server.close());
  const { exitCode, result } = await run("sensor-log", ["ask", "Hello"], server.env);
  expect([exitCode, result.error]).toEqual([2, expect.stringMatching(message)]);
});
