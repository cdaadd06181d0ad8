import { setImmediate } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { askForAnswer } from "../../src/agent/answer";
import { defineTool } from "../../src/agent/tool";
import { CancelledError } from "../../src/protocol/errors";
import { testModel } from "../support/test-run";
import { lastText, testAgent } from "./test-agent";

const count = (args: unknown) => ({ calls: [{ name: "lines", args }] });

test("a call runs, its result goes back, and everything shows as Parts", async () => {
  const { run, start, requests } = await testAgent([
    { reasoning: "Let me count.", ...count({ count: 2, label: null }) },
    { text: "Two." },
  ]);
  expect(await start()).toMatchObject({ end: "answered", text: "Two." });
  expect(requests[1]?.messages.at(-1)).toEqual({ role: "tool", tool_call_id: "call_0_0", content: "line 1\nline 2" });
  expect(run.parts()).toMatchObject([
    { type: "reasoning", text: "Let me count." },
    { type: "tool", toolName: "lines" },
    { type: "text", text: "Two." },
  ]);
  const states = run.events.flatMap((event) =>
    event.type === "part" && event.part.type === "tool" ? event.part.state : [],
  );
  expect(states).toEqual(["pending", "running", "completed"]);
  expect(run.usage).toMatchObject({ requests: 2, tokens: run.usage.inputTokens + run.usage.outputTokens });
});

test.each([
  [{ calls: [{ name: "nope" }] }, /no tool "nope". Use one of: lines, explode/],
  [count("{not json"), /not a JSON object. Call lines again with a JSON object of: count, label/],
  [count({ count: "two" }), /count: .*expected number/],
  [{ calls: [{ name: "explode" }] }, /It exploded. Try lines/],
  [{ ...count('{"count": 2, "la'), finishReason: "length" }, /output limit/],
])("a bad call tells the model how to recover (%#)", async (reply, advice) => {
  const { run, start, requests } = await testAgent([reply, { text: "Sorry." }]);
  await start();
  expect(lastText(requests[1])).toMatch(advice);
  expect(run.parts()[0]).toMatchObject({ state: "error", result: { success: false } });
});

test("long output is capped, and paging through it loses nothing", async () => {
  const pages: string[] = [];
  const { start } = await testAgent((request, index) => {
    if (index === 0) return count({ count: 3000 });
    const [, page = "", more] = /^([\s\S]*?)(?:\n\[More: read_output (.*)\])?$/.exec(lastText(request)) ?? [];
    pages.push(page);
    return more ? { calls: [{ name: "read_output", args: more }] } : { text: "Read it all." };
  });
  await start();
  expect(Math.max(...pages.map((page) => page.length))).toBeLessThanOrEqual(8000);
  expect(pages.join("").split("\n")).toEqual(Array.from({ length: 3000 }, (_, index) => `line ${index + 1}`));
});

test("the same call warns the third time and stops the fifth", async () => {
  const { start, requests } = await testAgent(() => count({ count: 1 }));
  expect((await start()).end).toBe("repeating");
  expect(requests.map((request) => lastText(request).includes("Warning"))).toEqual([false, false, false, true, true]);
});

test("so does the same set of calls, but not a call that follows different ones", async () => {
  const pair = (first: number) => ({ calls: [...count({ count: first }).calls, ...count({ count: 99 }).calls] });
  const stuck = await testAgent(() => pair(1));
  expect([(await stuck.start()).end, stuck.requests.length]).toEqual(["repeating", 5]);
  const working = await testAgent((_request, index) => pair(index));
  expect((await working.start({ maxRounds: 8 })).end).toBe("round_limit");
});

test("an empty reply gets one more chance", async () => {
  const { start, requests } = await testAgent([{}, { text: "Here." }]);
  expect((await start()).text).toBe("Here.");
  expect(lastText(requests[1])).toContain("empty");
});

test("a broken stream is tried again, with the wait shown and no text twice", async () => {
  const { run, start } = await testAgent([
    { error: { status: 429, message: "Slow down", headers: { "retry-after": "0" } } },
    { text: "The answer", ending: "drop" },
    { text: "The answer is 4." },
  ]);
  await start();
  expect(run.parts()).toMatchObject([{ text: "The answer is 4." }]);
  expect(run.events.filter((event) => event.type === "status")).toMatchObject([
    { status: "retry", detail: expect.stringMatching(/Slow down.*in 0 s/) },
    { status: "busy" },
    { status: "retry" },
    { status: "busy" },
  ]);
});

test("a refused key is not tried again", async () => {
  const { start, requests } = await testAgent(() => ({ error: { status: 401, message: "No" } }));
  await expect(start()).rejects.toThrow(/refused the key/);
  expect(requests).toHaveLength(1);
});

test("a cancel ends a stream that hangs", async () => {
  const agent = await testAgent([{ text: "Thinking", ending: "hang" }], { onEvent: () => agent.run.cancel() });
  await expect(agent.start()).rejects.toThrow(CancelledError);
});

test("an answer must fit its schema and pass its check", async () => {
  const submit = (args: unknown) => ({ name: "submit_answer", args });
  const { environment, config, requests, run } = await testAgent([
    { text: "It is 3." },
    { calls: [submit({ sheep: "3" })] },
    { calls: [submit({ sheep: 3 })] },
    { calls: [submit({ sheep: 4 }), { name: "explode" }] },
  ]);
  const schema = z.object({ sheep: z.number() });
  const { answer } = await askForAnswer(environment, {
    ...config,
    schema,
    reject: ({ sheep }) => (sheep % 2 ? "They come in pairs." : undefined),
  });
  expect(answer).toEqual({ sheep: 4 });
  expect(requests.slice(1).map(lastText)).toEqual(
    [/submit_answer/, /expected number/, /pairs/].map((text) => expect.stringMatching(text)),
  );
  expect(run.parts().at(-1)).toMatchObject({
    toolName: "explode",
    result: { summary: expect.stringMatching(/^Not run/) },
  });
});

test("a model that never answers gives no answer", async () => {
  const { environment, config, requests } = await testAgent((_request, index) => count({ count: index }));
  const { answer } = await askForAnswer(environment, { ...config, schema: z.object({}), maxRounds: 4 });
  expect([answer, requests.length]).toEqual([undefined, 4]);
});

test("LangSmith hears nothing, whatever the environment says", async () => {
  const collector = await testModel([]);
  vi.stubEnv("LANGSMITH_TRACING", "true");
  vi.stubEnv("LANGSMITH_ENDPOINT", collector.baseUrl);
  onTestFinished(() => void vi.unstubAllEnvs());
  let tracing: string | undefined = "not asked";
  const { start } = await testAgent(() => {
    tracing = process.env.LANGSMITH_TRACING;
    return { text: "Done." };
  });
  await start();
  expect([tracing, collector.authorizations]).toEqual([undefined, []]);
});

test("read-only neighbours run together, others in order, and results keep the order of the calls", async () => {
  const log: string[] = [];
  const tool = (name: string, readOnly: boolean) =>
    defineTool({
      name,
      description: name,
      readOnly,
      parameters: z.object({ id: z.string(), turns: z.number() }),
      async run({ id, turns }) {
        log.push(`+${id}`);
        for (let turn = 0; turn < turns; turn++) await setImmediate();
        log.push(`-${id}`);
        return { success: true, summary: id };
      },
    });
  const calls = ["read", "read", "write", "write", "read"].map((name, at) => ({
    name,
    args: { id: `${at}`, turns: 9 - at },
  }));
  const { start, requests } = await testAgent([{ calls }, { text: "Done." }]);
  await start({ tools: [tool("read", true), tool("write", false)] });
  expect(log.join(" ")).toBe("+0 +1 -1 -0 +2 -2 +3 -3 +4 -4");
  expect(requests[1]?.messages.slice(-5).map(({ content }) => content)).toEqual(["0", "1", "2", "3", "4"]);
});
