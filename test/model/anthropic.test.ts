import { expect, test } from "vitest";
import { createModel, listModels } from "../../src/model/providers";
import type { ModelMessage } from "../../src/protocol/transcript";
import { type Answer, ask, READ, wire } from "./wire";

const THINKING = { type: "thinking", thinking: " Look\r\n first é. ", signature: "c2ln" };
const REDACTED = { type: "redacted_thinking", data: "c2VhbGVk" };
const USE = { type: "tool_use", id: "toolu_1", name: "read", input: { path: "a.c" } };
const CACHED = { cache_control: { type: "ephemeral" } };
const QUESTION: ModelMessage = { role: "user", text: "Hi" };
const RESULT: ModelMessage = { role: "tool", callId: "toolu_1", text: "int a;" };

function streamed(stop_reason: string, ...blocks: [object, ...object[]][]) {
  const usage = { input_tokens: 5, cache_read_input_tokens: 100, cache_creation_input_tokens: 20, output_tokens: 1 };
  return {
    events: [
      { type: "message_start", message: { usage } },
      { type: "ping" },
      ...blocks.flatMap(([content_block, ...deltas], index) => [
        { type: "content_block_start", index, content_block },
        ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
        { type: "content_block_stop", index },
      ]),
      { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: 9 } },
      { type: "message_stop" },
    ],
  };
}

const says = (text: string, reason = "end_turn") =>
  streamed(reason, [
    { type: "text", text: "" },
    { type: "text_delta", text },
  ]);
const thinksAndCalls = streamed(
  "tool_use",
  [
    { type: "thinking", thinking: "", signature: "" },
    { type: "thinking_delta", thinking: THINKING.thinking },
    { type: "signature_delta", signature: THINKING.signature },
  ],
  [REDACTED],
  [{ type: "text", text: "" }],
  [
    { ...USE, input: {} },
    ...['{"path"', ':"a.c"}'].map((partial_json) => ({ type: "input_json_delta", partial_json })),
  ],
);
const refuses = (status: number, error: object, headers = {}) => ({ status, headers, json: { type: "error", error } });

async function served(answers: Answer[], routes: Record<string, Answer> = {}) {
  const server = await wire(answers, routes);
  return { ...server, model: createModel({ model: "anthropic/m", baseUrl: server.url, apiKey: "sk-ant-key" }, 8000) };
}

test("thinking goes back byte for byte, after a trip through the disk, and the prefix is cached", async () => {
  const { model, requests } = await served([thinksAndCalls, says("Done")]);
  const { message, shown, usage } = await ask(model);
  expect([message.calls, shown.reasoning, usage]).toEqual([
    [{ id: "toolu_1", name: "read", arguments: '{"path":"a.c"}' }],
    THINKING.thinking,
    { inputTokens: 125, outputTokens: 9 },
  ]);
  expect((await ask(model, { messages: [QUESTION, JSON.parse(JSON.stringify(message)), RESULT] })).shown.text).toBe(
    "Done",
  );
  expect(requests[1]).toMatchObject({ url: "/v1/messages", headers: { authorization: "Bearer sk-ant-key" } });
  expect(requests[1]?.body).toMatchObject({
    system: [{ text: "Be brief.", ...CACHED }],
    tools: [{ name: "read", input_schema: READ.parameters }],
  });
  expect(requests[1]?.body.messages).toEqual([
    { role: "user", content: [{ type: "text", text: "Hi" }] },
    { role: "assistant", content: [THINKING, REDACTED, USE] },
    { role: "user", content: [{ type: "tool_result", tool_use_id: "toolu_1", content: "int a;", ...CACHED }] },
  ]);
});

test("thinking is left out once what came before it has changed", async () => {
  const { model, requests } = await served([thinksAndCalls, says("Done")]);
  const { message } = await ask(model);
  await ask(model, {
    messages: [{ role: "user", text: "A summary" }, message, RESULT, { role: "user", text: "Go on" }],
  });
  const [, { content: sent }, { content: answered }] = requests[1]?.body.messages ?? [];
  expect(sent).toEqual([{ ...USE, id: expect.stringMatching(/^\w+$/) }]);
  expect(answered).toMatchObject([{ tool_use_id: sent[0].id }, { text: "Go on" }]);
});

test("thinking that the server will not verify is dropped, once", async () => {
  const bad = refuses(400, { message: "messages.1.content.0: Invalid `signature` in `thinking` block" });
  const { model, requests } = await served([thinksAndCalls, bad, says("Done"), bad]);
  const messages = [QUESTION, (await ask(model)).message, RESULT];
  expect((await ask(model, { messages })).message.text).toBe("Done");
  expect(JSON.stringify(requests[2]?.body)).not.toContain(THINKING.signature);
  await expect(ask(model, { messages })).rejects.toMatchObject({ kind: "fatal" });
  expect(requests).toHaveLength(4);
});

test.each([
  [
    { adaptive: { supported: true } },
    128_000,
    { max_tokens: 32_000, thinking: { type: "adaptive", display: "summarized" } },
  ],
  [
    { enabled: { supported: true } },
    16_000,
    { max_tokens: 16_000, thinking: { type: "enabled", budget_tokens: 4000 } },
  ],
  [{}, 4096, { max_tokens: 4096, thinking: undefined }],
])("a model that thinks as %j is asked in that form", async (types, max_tokens, wanted) => {
  const { model, requests } = await served([says("Hi")], {
    "/v1/models/m": { json: { max_tokens, capabilities: { thinking: { types } } } },
  });
  await ask(model);
  expect({ max_tokens: requests[0]?.body.max_tokens, thinking: requests[0]?.body.thinking }).toEqual(wanted);
});

test.each<[Answer, object]>([
  [refuses(529, { type: "overloaded_error", message: "Overloaded" }), { kind: "transient" }],
  [{ events: [{ type: "error", error: { type: "overloaded_error", message: "Overloaded" } }] }, { kind: "transient" }],
  [
    refuses(429, { type: "rate_limit_error" }, { "retry-after": "7" }),
    { kind: "transient", hints: { retryAfterMs: 7000 } },
  ],
  [
    refuses(429, { type: "rate_limit_error", details: { error_code: "enforced_spend_limit_reached" } }),
    { kind: "fatal" },
  ],
  [refuses(401, { message: "bad sk-ant-key" }), { message: expect.stringMatching(/bad \[key\].*ANTHROPIC_API_KEY/) }],
  [
    refuses(400, { message: "prompt is too long: 210000 tokens > 200000 maximum" }),
    { hints: { windowTokens: 200_000 } },
  ],
  [{ events: thinksAndCalls.events.slice(0, -4) }, { kind: "transient" }],
])("failure %# is told from the others", async (answer, failure) => {
  await expect(ask((await served([answer])).model)).rejects.toMatchObject(failure);
});

test("a reply at the output limit is cut short", async () => {
  expect((await ask((await served([says("The bug", "max_tokens")])).model)).cutShort).toBe(true);
});

test("what Anthropic gave is not sent to another provider", async () => {
  const { message } = await ask((await served([thinksAndCalls])).model);
  const other = await wire([{ events: [{ choices: [{ delta: { content: "Hi" }, finish_reason: "stop" }] }] }]);
  await ask(createModel({ model: "openai/m", baseUrl: other.url }, 8000), { messages: [QUESTION, message, RESULT] });
  expect(Object.keys(other.requests[0]?.body.messages[2])).toEqual(["role", "content", "tool_calls"]);
});

test("the models are listed", async () => {
  const { url } = await wire([], { "/v1/models": { json: { data: [{ id: "b" }, { id: "a" }] } } });
  expect(await listModels({ model: "anthropic/", baseUrl: url })).toEqual(["a", "b"]);
});
