import { expect, test } from "vitest";
import { CancelledError } from "../../src/protocol/errors";
import { lastText } from "../agent/test-agent";
import { testApp } from "../app/test-app";
import { tempFolder } from "../support/temp-workspace";
import { testModel } from "../support/test-run";

const FILES = { "src/sum.c": "int sum(int a, int b) {\n  return a + b;\n}\n", ".env": "KEY=canary" };
const readSum = { calls: [{ name: "read_file", args: { path: "src/sum.c" } }] };

async function setUp(
  script: Parameters<typeof testModel>[0],
  files: Record<string, string> = {},
  contextTokens?: number,
) {
  const model = await testModel(script);
  const host = { diagnostics: async () => [] };
  return { ...testApp(tempFolder({ ...FILES, ...files }), { model, contextTokens, host }), requests: model.requests };
}

test("a turn is numbered events from start to complete, and the next turn remembers it", async () => {
  const { app, events, requests } = await setUp([readSum, { text: "It adds." }, { text: "Two." }]);
  const first = await app.ask({ text: "What does sum do?" });
  expect(first).toMatchObject({ text: "It adds.", model: "openai/scripted", usage: { requests: 2 } });
  expect(first.parts).toMatchObject([{ toolName: "read_file", state: "completed" }, { text: "It adds." }]);
  expect([events[0]?.type, events.at(-1)?.type]).toEqual(["start", "complete"]);

  await app.ask({ text: "How many arguments?" }, { sessionId: first.sessionId });
  expect(requests[2]?.messages.map(({ role }) => role)).toEqual([
    "system",
    "user",
    "assistant",
    "tool",
    "assistant",
    "user",
  ]);
  expect(events.map(({ seq }) => seq)).toEqual(events.map((_event, index) => index + 1));
  expect(await app.sessions()).toMatchObject([{ id: first.sessionId, title: "What does sum do?" }]);
  expect((await app.session(first.sessionId)).messages.map(({ role }) => role)).toEqual([
    "user",
    "assistant",
    "user",
    "assistant",
  ]);
});

test("the first request offers the tools and the project's instructions, in under 12 KB", async () => {
  const { app, requests } = await setUp([{ text: "Hello." }], {
    "AGENTS.md": "\ufeffAnswer in Welsh, {{always}}.\r\n",
  });
  await app.ask({ text: "Hi" });
  expect(requests[0]?.tools?.map((tool) => tool.function.name).sort()).toEqual([
    "call_chain",
    "create_file",
    "edit_file",
    "extract_xml",
    "find_file",
    "fuzz_function",
    "get_diagnostics",
    "grep_file",
    "read_file",
    "read_output",
    "replay_finding",
    "run_command",
    "semantic_search",
    "task",
    "update_plan",
    "verify_module",
  ]);
  expect(requests[0]?.messages[0]?.content).toMatch(
    /At its top: AGENTS\.md, src\/\n[\s\S]*Answer in Welsh, \{\{always\}\}\.$/,
  );
  expect(JSON.stringify(requests[0]).length).toBeLessThan(12_000);
});

test("a selection goes to the model with its line numbers, unless it is a secret", async () => {
  const { app, requests } = await setUp([{ text: "No." }]);
  await app.ask({ text: "Safe?", selection: { file: "src/sum.c", startLine: 2, endLine: 2 } });
  expect(lastText(requests[0])).toBe("Safe?\n\nThe question is about `src/sum.c:2`:\n\n```\n2\t  return a + b;\n```");
  await expect(app.ask({ text: "This?", selection: { file: ".env" } })).rejects.toThrow(/withheld/);
});

test("the goal, todos and progress update in place, and survive compaction", async () => {
  const plan = (status: string) => ({
    name: "update_plan",
    args: {
      goal: { title: "Audit sum" },
      todos: [{ content: "Read", status, children: [{ content: "Line 2", status }] }],
      progress: { message: "Files", current: 1, total: 2 },
    },
  });
  let round = 0;
  const { app, requests } = await setUp(
    ({ tools }) => {
      if (!tools) return { text: "A summary." };
      return ++round > 8
        ? { text: "Done." }
        : { text: "word ".repeat(600), calls: [plan(round % 2 ? "in_progress" : "completed")] };
    },
    {},
    8000,
  );
  const { parts } = await app.ask({ text: "Audit it" });
  expect(parts.filter(({ type }) => !["text", "tool"].includes(type))).toMatchObject([
    { type: "goal", title: "Audit sum" },
    { type: "progress", current: 1 },
    { type: "todo", items: [{ status: "completed", children: [{ id: "1.1" }] }] },
  ]);
  expect(requests.at(-1)?.messages[1]?.content).toMatch(
    /A summary[\s\S]*Audit sum[\s\S]* {2}- \[\w+\] Line 2[\s\S]*Audit it/,
  );
});

test("a delegated question returns its answer and nothing that was read for it", async () => {
  const { app, requests } = await setUp([
    { calls: [{ name: "task", args: { question: "What is in sum.c?" } }] },
    readSum,
    { text: "An adder." },
    { text: "It adds." },
  ]);
  const { parts, usage } = await app.ask({ text: "Explore" });
  expect(requests[1]?.tools?.map((tool) => tool.function.name)).not.toContain("task");
  expect(lastText(requests[2])).toContain("return a + b");
  expect(lastText(requests[3])).toBe("An adder.");
  expect(JSON.stringify([requests[3], parts])).not.toContain("return a + b");
  expect(usage.requests).toBe(4);
});

test("after Stop at any event of a turn, nothing spins and the session takes another turn", async () => {
  const { app, events, requests } = await setUp((request) => {
    if (lastText(request) === "First")
      return { text: "Looking.", calls: [...readSum.calls, { name: "find_file", args: { pattern: "*.c" } }] };
    return { text: "Answer." };
  });
  await app.ask({ text: "First" });
  const untilLastReply = events.findLastIndex((event) => event.type === "part") - 1;
  for (let seq = 1; seq <= untilLastReply; seq++) {
    let sessionId = "";
    const unsubscribe = app.subscribe((event) => {
      sessionId = event.sessionId;
      if (event.seq === seq) void app.stop();
    });
    await expect(app.ask({ text: "First" })).rejects.toThrow(CancelledError);
    unsubscribe();
    const { status, parts } = await app.session(sessionId);
    expect([status, parts.filter((part) => part.type === "tool" && !part.result)]).toEqual(["idle", []]);

    expect((await app.ask({ text: "Second" }, { sessionId })).text).toBe("Answer.");
    const messages = requests.at(-1)?.messages ?? [];
    expect(messages.filter(({ role }) => role === "tool")).toHaveLength(
      messages.flatMap((message) => message.tool_calls ?? []).length,
    );
  }
});

test("a question whose first request failed is still there for the next turn", async () => {
  const { app, events, requests } = await setUp([{ error: { status: 401, message: "No" } }, { text: "It adds." }]);
  await expect(app.ask({ text: "What does sum do?" })).rejects.toThrow(/refused the key/);
  await app.ask({ text: "Try again" }, { sessionId: events[0]?.sessionId });
  expect(requests[1]?.messages.slice(1)).toMatchObject([{ content: "What does sum do?" }, { content: "Try again" }]);
});

test("with no model, the error stays in the session and offers Select Model", async () => {
  const { app, events } = testApp(tempFolder());
  await expect(app.ask({ text: "Hi" })).rejects.toThrow(/Chat needs a model/);
  expect(events.at(-1)).toMatchObject({ type: "error", action: "selectModel" });
  expect((await app.session(events[0]?.sessionId ?? "")).parts).toMatchObject([
    { text: "Hi" },
    { view: { kind: "error" } },
  ]);
});

test("200 rounds with every tool on offer finish in a window of 16,000 tokens, and the goal survives", async () => {
  const long = Array.from({ length: 3000 }, (_, index) => `int value_${index} = ${index};`).join("\n");
  const goal = { name: "update_plan", args: { goal: { title: "Audit every value" } } };
  let round = 0;
  const { app, requests } = await setUp(
    ({ tools }) => {
      if (!tools) return { text: "A summary." };
      const read = { name: "read_file", args: { path: "long.c", startLine: ++round * 10 } };
      return round > 200
        ? { text: "Finished." }
        : { text: "Reading on. ".repeat(9), calls: [round === 1 ? goal : read] };
    },
    { "long.c": long },
    16_000,
  );
  expect((await app.ask({ text: "Is any value wrong?" })).text).toBe("Finished.");
  expect(Math.max(...requests.map((request) => JSON.stringify(request).length / 3))).toBeLessThan(16_000);
  expect(requests.at(-1)?.messages[1]?.content).toMatch(/A summary[\s\S]*Audit every value[\s\S]*Is any value wrong/);
}, 120_000);
