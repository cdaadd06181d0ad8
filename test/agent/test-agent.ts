import { z } from "zod";
import { type AgentConfig, runAgent } from "../../src/agent/loop";
import { defineTool } from "../../src/agent/tool";
import type { Model } from "../../src/model/model";
import type { WireRequest } from "../support/scripted-model";
import { tempFolder } from "../support/temp-workspace";
import { type TestRunOptions, testModel, testRun } from "../support/test-run";

const lines = defineTool({
  name: "lines",
  description: "Prints numbered lines.",
  parameters: z.object({ count: z.number(), label: z.string().default("line") }),
  run: async ({ count, label }) => ({
    success: true,
    summary: Array.from({ length: count }, (_, index) => `${label} ${index + 1}`).join("\n"),
  }),
});

const explode = defineTool({
  name: "explode",
  description: "Throws.",
  parameters: z.object({}),
  run: () => Promise.reject(new Error("It exploded. Try lines.")),
});

export const lastText = (request: WireRequest | undefined) => request?.messages.at(-1)?.content ?? "";

/** The tool loop with two toy tools, against a scripted model. */
export async function testAgent(script: Parameters<typeof testModel>[0], options: TestRunOptions = {}) {
  const server = await testModel(script);
  const run = testRun(tempFolder(), { ...options, model: server });
  const environment = { ...run, model: run.model as Model };
  const config = {
    key: "agent",
    system: "Help.",
    tools: [lines, explode],
    context: {},
    history: [{ role: "user" as const, text: "Count the sheep" }],
  };
  const start = (overrides: Partial<AgentConfig<unknown>> = {}) => runAgent(environment, { ...config, ...overrides });
  return { run, environment, config, start, requests: server.requests };
}
