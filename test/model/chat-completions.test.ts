import { expect, test } from "vitest";
import { repairHistory } from "../../src/model/history-repair";
import type { Delta } from "../../src/model/model";
import { createModel, listModels } from "../../src/model/providers";
import type { ModelMessage } from "../../src/protocol/transcript";
import type { ScriptedReply } from "../support/scripted-model";
import { testModel } from "../support/test-run";

const KEY = "sk-very-secret";

async function exchange(reply: ScriptedReply, messages: ModelMessage[] = [{ role: "user", text: "Hi" }]) {
  const server = await testModel([reply]);
  const deltas: Delta[] = [];
  const model = createModel({ model: "openai/org/name", baseUrl: server.baseUrl, apiKey: KEY }, 8000);
  const result = await model.generate(
    { system: "Be brief.", messages, tools: [] },
    (delta) => deltas.push(delta),
    new AbortController().signal,
  );
  return { ...result, deltas, server };
}

const chunk = (delta: object, finish_reason?: string) => ({ choices: [{ delta, finish_reason }] });
const call = (fields: object, name: string | undefined, args: unknown) =>
  chunk({ tool_calls: [{ ...fields, function: { name, arguments: args } }] });
const done = chunk({}, "stop");

test("text streams in pieces, and the request carries the name and the key", async () => {
  const text = "A reply that is long enough to arrive in several chunks.";
  const { message, deltas, server, usage } = await exchange({ text });
  expect(message).toEqual({ role: "assistant", text, calls: [] });
  expect(deltas.length).toBeGreaterThan(1);
  expect(deltas.map((delta) => delta.text).join("")).toBe(text);
  expect(usage?.outputTokens).toBe(deltas.length);
  expect(server.requests[0]).toMatchObject({ model: "org/name", stream: true });
  expect(server.authorizations).toEqual([`Bearer ${KEY}`]);
});

test.each([
  [
    "interleaved by index",
    [
      call({ index: 0, id: "1" }, "a", '{"x"'),
      call({ index: 1, id: "2" }, "b", "{}"),
      call({ index: 0 }, undefined, ":1}"),
    ],
  ],
  ["all with index 0", [call({ index: 0, id: "1" }, "a", '{"x":1}'), call({ index: 0, id: "2" }, "b", "{}")]],
  ["with no index and no id", [call({}, "a", '{"x"'), call({}, undefined, ":1}"), call({}, "b", "{}")]],
  ["with objects for arguments", [call({ index: 0, id: "1" }, "a", { x: 1 }), call({ index: 1, id: "2" }, "b", {})]],
  [
    "among empty chunks",
    [{}, { choices: [{}] }, call({ index: 0, id: "1" }, "a", '{"x":1}'), call({ index: 1, id: "2" }, "b", "{}")],
  ],
])("calls %s are put together", async (_name, chunks) => {
  const { calls } = (await exchange({ chunks: [...chunks, done] })).message;
  expect(calls).toMatchObject([
    { name: "a", arguments: '{"x":1}' },
    { name: "b", arguments: "{}" },
  ]);
  expect(new Set(calls.map(({ id }) => id)).size).toBe(2);
});

test.each(["length", "content_filter"])("a reply that ends by %s is cut short", async (finishReason) => {
  expect((await exchange({ text: "The bug is in", finishReason })).cutShort).toBe(true);
});

test.each(["reasoning", "reasoning_content"])("reasoning is read from %s", async (field) => {
  const { deltas } = await exchange({ chunks: [chunk({ [field]: "Hm" }), done] });
  expect(deltas).toEqual([{ type: "reasoning", text: "Hm" }]);
});

test("reasoning and thought signatures go back with their calls, and broken arguments do not", async () => {
  const extra_content = { google: { thought_signature: "sig" } };
  const first = await exchange({
    chunks: [chunk({ reasoning_content: "Hm" }), call({ id: "1", extra_content }, "a", "{oops"), done],
  });
  // As the first release stored it, with no note of its server.
  delete first.message.providerData?.host;
  const { server } = await exchange({ text: "ok" }, [first.message]);
  expect(server.requests[0]?.messages[1]).toMatchObject({
    reasoning_content: "Hm",
    tool_calls: [{ id: "1", extra_content, function: { arguments: "{}" } }],
  });
});

test.each<[ScriptedReply, string, RegExp]>([
  [{ error: { status: 401, message: `Bad key ${KEY}` } }, "fatal", /Bad key \[key\].*OPENAI_API_KEY/],
  [{ error: { status: 404, message: "No such model" } }, "fatal", /does not serve openai\/org\/name/],
  [{ error: { status: 429, message: "Pay up", code: "insufficient_quota" } }, "fatal", /Pay up/],
  [{ error: { status: 429, message: "Too many tokens a minute" } }, "transient", /Too many/],
  [{ error: { status: 503, message: "Busy" } }, "transient", /Busy/],
  [{ error: { status: 400, message: "the request exceeds the available context size" } }, "overflow", /contextTokens/],
  [{ chunks: [{ error: { message: "Upstream failed" } }] }, "transient", /Upstream failed/],
  [{ text: "Half a", ending: "drop" }, "transient", /broke off/],
  [{ chunks: [chunk({ content: "Half a" })] }, "transient", /did not finish/],
])("%j fails as %s", async (reply, kind, message) => {
  await expect(exchange(reply)).rejects.toMatchObject({ kind, message: expect.stringMatching(message) });
});

test.each([
  [{ model: "gpt" }, /Use openai\/NAME/],
  [{ model: "openai/" }, /Use openai\/NAME/],
  [{ model: "openai/x" }, /needs a key/],
  [{ model: "openai/x", apiKey: "sk-one\ntwo" }, /^The key holds a space, a line break/],
  [{ model: "openai/x", baseUrl: "localhost:8080" }, /not a server's address/],
])("%j is refused before any request", (config, message) => {
  expect(() => createModel(config, 8000)).toThrow(message);
});

test("a server's models are listed", async () => {
  expect(await listModels({ model: "openai/", baseUrl: (await testModel([])).baseUrl })).toEqual(["scripted"]);
});

test("repair gives each call one result, and drops stray results and empty replies", () => {
  const calls = ["a", "b"].map((id) => ({ id, name: "t", arguments: "{}" }));
  expect(
    repairHistory([
      { role: "tool", callId: "stray", text: "" },
      { role: "assistant", text: "", calls },
      { role: "tool", callId: "b", text: "B" },
      { role: "assistant", text: "", calls: [] },
      { role: "user", text: "Go on" },
    ]),
  ).toEqual([
    { role: "assistant", text: "", calls },
    { role: "tool", callId: "a", text: expect.stringContaining("stopped") },
    { role: "tool", callId: "b", text: "B" },
    { role: "user", text: "Go on" },
  ]);
});
