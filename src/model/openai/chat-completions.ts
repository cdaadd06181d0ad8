import OpenAI from "openai";
import type { ChatCompletionCreateParamsStreaming, ChatCompletionMessageParam } from "openai/resources";
import { UserError } from "../../protocol/errors";
import type { ModelConfig } from "../../protocol/settings";
import type { ModelMessage } from "../../protocol/transcript";
import { type Model, ModelError, type ModelRequest } from "../model";
import { ChunkAssembler } from "./chunk-assembler";
import { describeFailure } from "./failures";

const OPENAI_URL = "https://api.openai.com/v1";
const LIST_TIMEOUT_MS = 15_000;

function connect({ baseUrl, apiKey }: ModelConfig): OpenAI {
  if (baseUrl && !(/^https?:\/\//i.test(baseUrl) && URL.canParse(baseUrl))) {
    throw new UserError(
      `"${baseUrl}" is not a server's address. Give one like http://localhost:11434/v1 in Select Model or OPENAI_BASE_URL.`,
      { action: "selectModel" },
    );
  }
  if (!baseUrl && !apiKey) {
    throw new UserError(
      "OpenAI needs a key. Enter one with Select Model or OPENAI_API_KEY, or give your own server in OPENAI_BASE_URL.",
      { action: "selectModel" },
    );
  }
  if (apiKey && /[^!-~]/.test(apiKey)) {
    throw new UserError(
      "The key holds a space, a line break or another character that no key has. Enter it again with Select Model or OPENAI_API_KEY.",
      { action: "selectModel" },
    );
  }
  // The client insists on a key, which local servers ignore. Retries are ours, so that the user sees them.
  return new OpenAI({ baseURL: baseUrl || OPENAI_URL, apiKey: apiKey || "none", maxRetries: 0, logLevel: "off" });
}

/** Some servers parse the arguments in the history again, and refuse the request if they are not an object. */
function wellFormed(args: string): string {
  try {
    return JSON.parse(args)?.constructor === Object ? args : "{}";
  } catch {
    return "{}";
  }
}

function toWire(message: ModelMessage): ChatCompletionMessageParam {
  switch (message.role) {
    case "user":
      return { role: "user", content: message.text };
    case "tool":
      return { role: "tool", tool_call_id: message.callId, content: message.text };
    case "assistant": {
      const calls = message.calls.map(({ id, name, arguments: args, providerData }) => ({
        ...providerData,
        id,
        type: "function" as const,
        function: { name, arguments: wellFormed(args) },
      }));
      return {
        ...message.providerData,
        role: "assistant",
        content: message.text || null,
        ...(calls.length > 0 && { tool_calls: calls }),
      };
    }
  }
}

function toBody(name: string, config: ModelConfig, request: ModelRequest): ChatCompletionCreateParamsStreaming {
  return {
    model: name,
    stream: true,
    stream_options: { include_usage: true },
    messages: [{ role: "system", content: request.system }, ...request.messages.map(toWire)],
    ...(request.tools.length > 0 && { tools: request.tools.map((tool) => ({ type: "function", function: tool })) }),
    temperature: config.temperature,
    top_p: config.topP,
    // OpenAI's reasoning models refuse `max_tokens`, and many compatible servers know nothing else.
    [config.baseUrl ? "max_tokens" : "max_completion_tokens"]: config.maxTokens,
  };
}

/** OpenAI, and any server that speaks its Chat Completions. */
export function chatCompletionsModel(name: string, config: ModelConfig, contextTokens: number): Model {
  const client = connect(config);
  return {
    id: config.model,
    contextTokens,
    async generate(request, onDelta, signal) {
      const assembler = new ChunkAssembler(onDelta);
      try {
        // The client never removes its listener, so it gets a signal of its own.
        const options = { signal: AbortSignal.any([signal]) };
        const { data, response } = await client.chat.completions
          .create(toBody(name, config, request), options)
          .withResponse();
        if (response.headers.get("content-type")?.includes("html")) {
          throw new ModelError(
            "fatal",
            `${client.baseURL} answers with a web page. Give the address of the model's API, which usually ends in /v1.`,
          );
        }
        for await (const chunk of data) assembler.add(chunk);
      } catch (error) {
        signal.throwIfAborted();
        throw describeFailure(error, config, client.baseURL);
      }
      signal.throwIfAborted();
      const reply = assembler.finish();
      if (reply) return reply;
      throw new ModelError(
        "transient",
        `The model server at ${client.baseURL} did not finish its reply. Check that it streams Chat Completions.`,
      );
    },
  };
}

export async function listChatCompletionsModels(config: ModelConfig): Promise<string[]> {
  const client = connect(config);
  try {
    const { data } = await client.models.list({ timeout: LIST_TIMEOUT_MS });
    return data.map((model) => model.id).sort();
  } catch (error) {
    throw describeFailure(error, config, client.baseURL);
  }
}
