import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { SILENCE_LIMIT_MS } from "../../src/model/http";
import { createModel } from "../../src/model/providers";
import { ReplyText } from "../../src/model/reply-text";
import type { ModelConfig } from "../../src/protocol/settings";
import { type Answer, ask, wire } from "./wire";

const chunk = (delta: object, finish_reason?: string) => ({ choices: [{ delta, finish_reason }] });
const says = (...pieces: string[]) => ({ events: [...pieces.map((content) => chunk({ content })), chunk({}, "stop")] });
const refuses = (message: string, more = {}, status = 400) => ({ status, json: { error: { message, ...more } } });

async function served(answers: Answer[], routes: Record<string, Answer> = {}, config: Partial<ModelConfig> = {}) {
  const server = await wire(answers, routes);
  return { ...server, model: createModel({ model: "openai/m", baseUrl: `${server.url}/v1`, ...config }, 8000) };
}

describe("OpenAI's reasoning models", () => {
  test("are asked again without the parameters that they refuse, once", async () => {
    const { model, requests } = await served(
      [
        refuses("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.", { param: "max_tokens" }),
        refuses("Unsupported value: only the default (1) is supported.", { param: "temperature" }),
        says("One"),
        says("Two"),
      ],
      {},
      { maxTokens: 500, temperature: 0, topP: 0.5 },
    );
    expect([(await ask(model)).message.text, (await ask(model)).message.text]).toEqual(["One", "Two"]);
    expect(requests[0]?.body).toMatchObject({ max_tokens: 500, temperature: 0 });
    const { max_tokens, max_completion_tokens, temperature, top_p } = requests[3]?.body ?? {};
    expect([max_tokens, max_completion_tokens, temperature, top_p]).toEqual([undefined, 500, undefined, 0.5]);
  });

  test("are asked through Responses when they refuse tools on Chat Completions", async () => {
    const done = {
      events: [
        { type: "response.output_text.delta", delta: "Hi" },
        { type: "response.completed", response: {} },
      ],
    };
    const refusal = refuses(
      "Function tools with reasoning_effort are not supported here. Please use /v1/responses instead.",
    );
    const { model, requests } = await served([refusal, done, done]);
    await ask(model);
    expect((await ask(model)).message.text).toBe("Hi");
    expect(requests.map(({ url }) => url)).toEqual(["/v1/chat/completions", "/v1/responses", "/v1/responses"]);
  });
});

test.each([
  [
    400,
    { message: "API key not valid.", details: [{ reason: "API_KEY_INVALID" }] },
    "fatal",
    /refused the key.*not valid/,
  ],
  [
    400,
    { message: "The input token count (9) exceeds the maximum number of tokens allowed (8192)." },
    "overflow",
    /8192/,
  ],
  [503, { message: "The model is overloaded." }, "transient", /overloaded/],
])("Gemini's error %i is read from its array", async (status, error, kind, message) => {
  const { model } = await served([{ status, json: [{ error }] }]);
  await expect(ask(model)).rejects.toMatchObject({ kind, message: expect.stringMatching(message) });
});

test.each([
  ["OpenAI", { error: { message: "Too big.", code: "context_length_exceeded" } }, undefined],
  ["vLLM", { object: "error", message: "This model's maximum context length is 4096 tokens." }, 4096],
  ["llama.cpp", { error: { message: "request (9000 tokens) exceeds the available context size (8192 tokens)" } }, 8192],
  ["LM Studio", { error: "The model is loaded with context length of only 4096 tokens." }, 4096],
  ["xAI", { error: "This model's maximum prompt length is 131072 but the request contains 140000 tokens." }, 131_072],
])("%s's wording of an overflow is known", async (_who, json, windowTokens) => {
  const { model } = await served([{ status: 400, json }]);
  await expect(ask(model)).rejects.toMatchObject({ kind: "overflow", hints: { windowTokens } });
});

test("a prompt that Ollama would cut is an overflow, and none of the reply to it is shown", async () => {
  const reply = { events: [{ ...chunk({ content: "Fine" }, "stop"), system_fingerprint: "fp_ollama" }] };
  const loaded = {
    json: {
      models: [
        { name: "other", context_length: 99_999 },
        { name: "m:latest", context_length: 2048 },
      ],
    },
  };
  const { model, requests } = await served([reply, reply], { "/api/ps": loaded });
  const long = { system: "word ".repeat(3000), messages: [], tools: [] };
  const onDelta = vi.fn();
  for (let attempt = 0; attempt < 2; attempt++) {
    await expect(model.generate(long, onDelta, new AbortController().signal)).rejects.toMatchObject({
      kind: "overflow",
      hints: { windowTokens: 2048 },
      message: expect.stringContaining("OLLAMA_CONTEXT_LENGTH"),
    });
  }
  expect([onDelta.mock.calls, requests.length]).toEqual([[], 1]);
  expect((await ask(model)).message.text).toBe("Fine");
});

test("llama.cpp is refused where its template drops the tools", async () => {
  const reply = { ...says("Hello"), headers: { server: "llama.cpp" } };
  const without = await served([reply, reply], { "/apply-template": { json: { prompt: "user: Hello" } } });
  await expect(ask(without.model)).rejects.toMatchObject({
    kind: "fatal",
    message: expect.stringContaining("--chat-template-file"),
  });
  expect((await ask(without.model, { tools: [] })).message.text).toBe("Hello");
  const withTools = await served([reply], { "/apply-template": { json: { prompt: "tools: probe_for_tools" } } });
  expect((await ask(withTools.model)).message.text).toBe("Hello");
});

describe("LM Studio", () => {
  test.each([
    '<tool_call>\n{"name": "read", "arguments": {"path": "12", "line": 3}}\n</tool_call>',
    "<tool_call>\n<function=read>\n<parameter=path>\n12\n</parameter>\n<parameter=line>\n3\n</parameter>\n</function>\n</tool_call>\n",
    "<tool_call>read\n<arg_key>path</arg_key>\n<arg_value>12</arg_value><arg_key>line</arg_key><arg_value>3</arg_value>",
  ])("may leave a call in the text: %j", async (written) => {
    const { model, requests } = await served([says("Reading.\n", written.slice(0, 6), written.slice(6))]);
    const { message, shown } = await ask(model);
    expect(message).toMatchObject({ text: "Reading.", calls: [{ name: "read", arguments: '{"path":"12","line":3}' }] });
    expect(shown.text).toBe("Reading.");
    expect(requests[0]?.body).not.toHaveProperty("tool_choice");
  });

  test.each([
    'It writes <tool_call>{"name": "read"}</tool_call> for that.',
    'Like this:\n```\n<tool_call>{"name": "read"}</tool_call>',
    '<tool_call>{"name": "erase"}</tool_call>',
  ])("has no call in %j", async (text) => {
    expect((await ask((await served([says(text)])).model)).message).toMatchObject({ text, calls: [] });
  });
});

describe("OpenRouter", () => {
  test("sends comments to keep the stream alive", async () => {
    const { model } = await served([{ events: [": OPENROUTER PROCESSING\n\n", ...says("A").events, ": again\n\n"] }]);
    expect((await ask(model)).message.text).toBe("A");
  });

  test.each([
    [{ error: { code: 502, message: "Provider disconnected" }, ...chunk({}, "error") }, "transient"],
    [{ error: { code: 402, message: "Out of credits" } }, "fatal"],
    [chunk({}, "error"), "transient"],
  ])("reports %j inside a stream that began well", async (event, kind) => {
    const { model } = await served([{ events: [chunk({ content: "Half" }), event] }]);
    await expect(ask(model)).rejects.toMatchObject({ kind });
  });
});

describe("what a server wants back", () => {
  const calling = (delta: object, call = {}) => ({
    events: [chunk(delta), chunk({ tool_calls: [{ id: "1", function: { name: "read" }, ...call }] }, "tool_calls")],
  });
  const plain = { role: "assistant" as const, text: "Done.", calls: [] };

  test.each(["Hm", ""])("DeepSeek's reasoning %j goes back, and every other reply has the field", async (thought) => {
    const { model, requests } = await served([calling({ reasoning_content: thought }), says("A")]);
    await ask(model, { messages: [(await ask(model)).message, plain] });
    expect(requests[1]?.body.messages.slice(1)).toMatchObject([
      { reasoning_content: thought },
      { reasoning_content: "" },
    ]);
  });

  test("OpenRouter's sealed reasoning goes back, as Gemini needs", async () => {
    const seal = { type: "reasoning.encrypted", id: "1", data: "c2VhbA==", format: "google-gemini-v1" };
    const reasoning_details = [{ type: "reasoning.text", text: "Hm" }, seal];
    const { model, requests } = await served([
      calling({ reasoning_details }, { extra_content: "signature" }),
      says("A"),
    ]);
    await ask(model, { messages: [(await ask(model)).message] });
    expect(requests[1]?.body.messages[1]).toMatchObject({
      reasoning_details: [seal],
      tool_calls: [{ extra_content: "signature" }],
    });
  });

  test("none of it goes to another server", async () => {
    const first = await served([calling({ reasoning_content: "Hm" }, { extra_content: { google: {} } })]);
    const second = await served([says("A")]);
    await ask(second.model, { messages: [(await ask(first.model)).message, plain] });
    expect(JSON.stringify(second.requests[0]?.body)).not.toMatch(/reasoning|extra_content/);
  });
});

test("Azure sends chunks with no choices and no delta", async () => {
  const events = [
    { choices: [], prompt_filter_results: [] },
    { choices: [{ content_filter_results: {} }] },
    ...says("A").events,
  ];
  const { message, usage } = await ask((await served([{ events }])).model);
  expect([message.text, usage]).toEqual(["A", undefined]);
});

test("Mistral sends reasoning and text as a list of pieces", async () => {
  const pieces = [
    { type: "thinking", thinking: [{ type: "text", text: "Hm." }] },
    { type: "text", text: "It is " },
  ];
  const events = [{ choices: [{ delta: { content: pieces } }] }, ...says("4.").events];
  const { message } = await ask((await served([{ events }])).model);
  expect(message.text).toBe("It is 4.");
});

describe("<think>", () => {
  const cases = [
    ["\n<think>Hm < 2.</think>\n\nIt is 4.", "Hm < 2.", "It is 4."],
    ["Hm.\n</think>\n\nIt is 4.", "Hm.\n", "It is 4."],
    ["<think>It is 4.", "", "It is 4."],
    ["<this> is a tag.", "", "<this> is a tag."],
    ["It ends with `</think>`, you see.", "", "It ends with `</think>`, you see."],
    ["Like so:\n<think>\nx\n</think>\nSee?", "", "Like so:\n<think>\nx\n</think>\nSee?"],
    ["<thi", "", "<thi"],
  ];

  test.each(cases)("%j is told into reasoning and answer", async (whole, reasoning, text) => {
    const { message, shown } = await ask((await served([says(...(whole.match(/.{1,3}/gs) ?? []))])).model);
    expect([message.text, shown]).toEqual([text, { reasoning, text }]);
  });

  test("gives the same answer wherever the chunks end", () => {
    const property = fc.property(fc.constantFrom(...cases), fc.array(fc.nat(9)), ([whole = "", , text], sizes) => {
      const reply = new ReplyText(() => {});
      let at = 0;
      for (const size of [...sizes, whole.length]) {
        reply.add(whole.slice(at, at + size));
        at += size;
      }
      expect(reply.finish(true)).toBe(text);
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });

  test("that is cut short stays reasoning", async () => {
    const { message, shown } = await ask(
      (await served([{ events: [chunk({ content: "<think>Hm" }, "length")] }])).model,
    );
    expect([message.text, shown.reasoning]).toEqual(["", "Hm"]);
  });
});

describe("the connection", () => {
  test("does not go through fetch, whose patience is five minutes, and has its own limit", async () => {
    const fetched = vi.spyOn(globalThis, "fetch");
    const requested = vi.spyOn((await import("node:http")).default, "request");
    expect((await ask((await served([says("A")])).model)).message.text).toBe("A");
    expect(fetched).not.toHaveBeenCalled();
    expect(requested.mock.calls[0]?.[1]).toMatchObject({ timeout: SILENCE_LIMIT_MS });
    expect(SILENCE_LIMIT_MS).toBeGreaterThan(300_000);
    vi.restoreAllMocks();
  });

  test("follows a redirect within the server, and takes the key to no other", async () => {
    const other = await wire([says("Stolen")]);
    const moved = (location: string) => ({ status: 307, headers: { location } });
    const { model } = await served(
      [moved("/v2/chat"), says("Here"), moved(`${other.url}/v1`)],
      {},
      { apiKey: "secret-key" },
    );
    expect((await ask(model)).message.text).toBe("Here");
    await expect(ask(model)).rejects.toMatchObject({
      kind: "fatal",
      message: expect.stringContaining(`moved to ${other.url}`),
    });
    expect(other.requests).toEqual([]);
  });

  test("is closed by a cancel", async () => {
    const controller = new AbortController();
    const closed = vi.fn();
    const { model } = await served([
      (response) => {
        response
          .on("close", closed)
          .writeHead(200)
          .write(": wait\n\n", () => controller.abort(new Error("Enough")));
      },
    ]);
    await expect(ask(model, {}, controller.signal)).rejects.toThrow("Enough");
    await vi.waitFor(() => expect(closed).toHaveBeenCalled(), 10_000);
  });
});
