import { expect, test } from "vitest";
import { createModel } from "../../src/model/providers";
import type { ModelMessage } from "../../src/protocol/transcript";
import { type Answer, ask, READ, wire } from "./wire";

const THOUGHT = { type: "reasoning", id: "rs_1", summary: [], encrypted_content: "sealed" };
const CALL = { type: "function_call", id: "fc_1", call_id: "call_1", name: "read", arguments: '{"path":"a.c"}' };
const item = (value: object) => ({ type: "response.output_item.done", item: value });
const completed = { type: "response.completed", response: { usage: { input_tokens: 40, output_tokens: 7 } } };
const thinksAndCalls = {
  events: [
    { type: "response.reasoning_summary_text.delta", delta: "Look first." },
    item(THOUGHT),
    item(CALL),
    completed,
  ],
};
const says = (delta: string) => ({ events: [{ type: "response.output_text.delta", delta }, completed] });

async function served(answers: Answer[]) {
  const server = await wire(answers);
  const named = (name: string) =>
    createModel({ model: `openai/${name}`, baseUrl: `${server.url}/v1`, api: "responses" }, 8000);
  return { ...server, named, model: named("m") };
}

test("a call comes with its reasoning, which goes back sealed to the same model only", async () => {
  const { model, named, requests } = await served([thinksAndCalls, says("Done"), says("Done")]);
  const { message, shown, usage } = await ask(model);
  expect([message.calls, shown.reasoning, usage]).toEqual([
    [{ id: "call_1", name: "read", arguments: CALL.arguments }],
    "Look first.",
    { inputTokens: 40, outputTokens: 7 },
  ]);
  expect(requests[0]).toMatchObject({
    url: "/v1/responses",
    body: { store: false, instructions: "Be brief.", tools: [{ type: "function", ...READ, strict: false }] },
  });

  const messages: ModelMessage[] = [message, { role: "tool", callId: "call_1", text: "int a;" }];
  const result = { type: "function_call_output", call_id: "call_1", output: "int a;" };
  expect((await ask(model, { messages })).message.text).toBe("Done");
  expect(requests[1]?.body.input).toEqual([THOUGHT, CALL, result]);
  await ask(named("other"), { messages });
  expect(requests[2]?.body.input).toEqual([{ ...CALL, id: undefined }, result]);
});

test("a model that does not reason is asked again without that", async () => {
  const refuses = (param: string, message: string) => ({ status: 400, json: { error: { param, message } } });
  const { model, requests } = await served([
    refuses("reasoning.summary", "Unsupported parameter."),
    refuses("include", "Encrypted content is not supported with this model."),
    says("Fine"),
  ]);
  expect((await ask(model)).message.text).toBe("Fine");
  expect(Object.keys(requests[2]?.body)).toEqual(["model", "stream", "store", "instructions", "input", "tools"]);
});

test("an incomplete reply is cut short, and its reasoning is not kept", async () => {
  const { model } = await served([{ events: [item(THOUGHT), { type: "response.incomplete", response: {} }] }]);
  const { cutShort, message } = await ask(model);
  expect([cutShort, message.providerData]).toEqual([true, undefined]);
});

test.each([
  [{ type: "response.failed", response: { error: { code: "server_error", message: "Oops" } } }, "transient"],
  [{ type: "response.failed", response: { error: { code: "context_length_exceeded", message: "Big" } } }, "overflow"],
  [{ type: "error", code: "insufficient_quota", message: "Pay" }, "fatal"],
  [item(CALL), "transient"],
])("a stream that ends in %j fails", async (event, kind) => {
  await expect(ask((await served([{ events: [event] }])).model)).rejects.toMatchObject({ kind });
});
