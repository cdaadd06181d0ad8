import type OpenAI from "openai";
import type { ChatCompletionCreateParamsStreaming, ChatCompletionMessageParam } from "openai/resources";
import type { ModelMessage } from "../../protocol/transcript";
import { argumentsText } from "../calls";
import { type Connection, refuseWebPage, requestOptions, unfinishedReply } from "../connection";
import type { Generate, ModelRequest } from "../model";
import { ChunkAssembler } from "./chunk-assembler";
import { LocalServer } from "./local-server";
import { OptionalParameters } from "./optional-parameters";

/** Strict servers refuse the fields of the one that a chat began with. Earlier versions did not note the host. */
function withoutForeignData(message: ModelMessage, host: string): ModelMessage {
  if (message.role !== "assistant" || (message.providerData?.host ?? host) === host) return message;
  return { role: "assistant", text: message.text, calls: message.calls.map(({ providerData: _, ...call }) => call) };
}

/** Once a model `reasons`, DeepSeek wants the field in every reply, those that Faultline wrote included. */
function toWire(message: ModelMessage, reasons: boolean): ChatCompletionMessageParam {
  switch (message.role) {
    case "user":
      return { role: "user", content: message.text };
    case "tool":
      return { role: "tool", tool_call_id: message.callId, content: message.text };
    case "assistant": {
      const calls = message.calls.map((call) => ({
        ...call.providerData,
        id: call.id,
        type: "function" as const,
        function: { name: call.name, arguments: argumentsText(call) },
      }));
      // The rest of `providerData` is from a turn with another provider.
      const { reasoning_content = reasons ? "" : undefined, reasoning_details } = message.providerData ?? {};
      const reasoning = { reasoning_content, reasoning_details };
      return {
        ...reasoning,
        role: "assistant",
        content: message.text || null,
        ...(calls.length > 0 && { tool_calls: calls }),
      };
    }
  }
}

/** It sets no `tool_choice`, which LM Studio refuses as an object. */
function toBody(connection: Connection, host: string, request: ModelRequest): ChatCompletionCreateParamsStreaming {
  const messages = request.messages.map((message) => withoutForeignData(message, host));
  const reasons = messages.some(
    (each) => each.role === "assistant" && each.providerData?.reasoning_content !== undefined,
  );
  return {
    model: connection.name,
    stream: true,
    stream_options: { include_usage: true },
    messages: [{ role: "system", content: request.system }, ...messages.map((message) => toWire(message, reasons))],
    ...(request.tools.length > 0 && { tools: request.tools.map((tool) => ({ type: "function", function: tool })) }),
    temperature: connection.temperature,
    top_p: connection.topP,
    max_tokens: connection.maxTokens,
  };
}

export function chatCompletions(client: OpenAI, connection: Connection): Generate {
  const parameters = new OptionalParameters();
  const server = new LocalServer(connection);
  const { host } = new URL(connection.url);
  return async (request, onDelta, signal) => {
    const body = toBody(connection, host, request);
    server.checkLength(body);
    const { data, response } = await parameters.send(body, (accepted) =>
      client.chat.completions.create(accepted, requestOptions(signal)).withResponse(),
    );
    refuseWebPage(connection, response);
    const assembler = new ChunkAssembler(host, request.tools, onDelta);
    for await (const chunk of data) {
      await server.inspect(body, response, chunk?.system_fingerprint, signal);
      assembler.add(chunk);
    }
    const reply = assembler.finish();
    if (!reply) throw unfinishedReply(connection, "Chat Completions");
    return reply;
  };
}
