import OpenAI from "openai";
import type {
  ResponseCreateParamsStreaming,
  ResponseInputItem,
  ResponseStreamEvent,
} from "openai/resources/responses/responses";
import { z } from "zod";
import type { ModelMessage } from "../../protocol/transcript";
import { argumentsText } from "../calls";
import { type Connection, refuseWebPage, requestOptions, unfinishedReply } from "../connection";
import type { Delta, Generate, ModelRequest, Reply } from "../model";
import { OptionalParameters } from "./optional-parameters";

const itemSchema = z.looseObject({ type: z.string() });
type Item = z.infer<typeof itemSchema>;

/** A reply's output items, kept as they came. Only the model that made them can read their reasoning. */
const keptSchema = z.object({ model: z.string(), items: z.array(itemSchema) });
const callSchema = z.object({
  type: z.literal("function_call"),
  call_id: z.string(),
  name: z.string(),
  arguments: z.string(),
});

function toItems(message: ModelMessage, model: string): ResponseInputItem[] {
  if (message.role === "user") return [{ role: "user", content: message.text }];
  if (message.role === "tool") return [{ type: "function_call_output", call_id: message.callId, output: message.text }];
  const kept = keptSchema.safeParse(message.providerData?.responses).data;
  if (kept?.model === model) return kept.items as unknown as ResponseInputItem[];
  return [
    ...(message.text ? [{ role: "assistant" as const, content: message.text }] : []),
    ...message.calls.map((call) => ({
      type: "function_call" as const,
      call_id: call.id,
      name: call.name,
      arguments: argumentsText(call),
    })),
  ];
}

function toBody(connection: Connection, request: ModelRequest): ResponseCreateParamsStreaming {
  return {
    model: connection.name,
    stream: true,
    // OpenAI is asked to keep nothing, so the reasoning comes back encrypted and is sent again with its calls.
    store: false,
    include: ["reasoning.encrypted_content"],
    reasoning: { summary: "auto" },
    instructions: request.system,
    input: request.messages.flatMap((message) => toItems(message, connection.name)),
    // Here `strict` is on by default, and would make every optional parameter required.
    tools: request.tools.map((tool) => ({ type: "function", ...tool, strict: false })),
    temperature: connection.temperature,
    top_p: connection.topP,
    max_output_tokens: connection.maxTokens,
  };
}

/** Undefined if the stream ended before the server said that the reply was over. */
async function readReply(
  events: AsyncIterable<ResponseStreamEvent>,
  model: string,
  onDelta: (delta: Delta) => void,
): Promise<Reply | undefined> {
  const items: Item[] = [];
  let text = "";
  for await (const event of events) {
    switch (event.type) {
      case "response.output_text.delta":
      case "response.refusal.delta":
        text += event.delta;
        onDelta({ type: "text", text: event.delta });
        break;
      case "response.reasoning_summary_text.delta":
      case "response.reasoning_text.delta":
        onDelta({ type: "reasoning", text: event.delta });
        break;
      case "response.reasoning_summary_part.done":
        onDelta({ type: "reasoning", text: "\n\n" });
        break;
      case "response.output_item.done":
        items.push(itemSchema.parse(event.item));
        break;
      case "error":
        throw new OpenAI.APIError(undefined, event, undefined, undefined);
      case "response.failed":
        throw new OpenAI.APIError(undefined, event.response.error ?? undefined, "The response failed.", undefined);
      case "response.completed":
      case "response.incomplete": {
        const cutShort = event.type === "response.incomplete";
        const calls = items
          .flatMap((item) => callSchema.safeParse(item).data ?? [])
          .map((call) => ({ id: call.call_id, name: call.name, arguments: call.arguments }));
        // Reasoning goes back only whole, and only with what followed it.
        const thoughts = items.filter(({ type }) => type === "reasoning");
        const keep = !cutShort && thoughts.length > 0 && thoughts.every((item) => item.encrypted_content);
        const { usage } = event.response;
        return {
          message: { role: "assistant", text, calls, ...(keep && { providerData: { responses: { model, items } } }) },
          cutShort,
          usage: usage ? { inputTokens: usage.input_tokens, outputTokens: usage.output_tokens } : undefined,
        };
      }
    }
  }
  return undefined;
}

export function responses(client: OpenAI, connection: Connection): Generate {
  const parameters = new OptionalParameters();
  return async (request, onDelta, signal) => {
    const { data, response } = await parameters.send(toBody(connection, request), (accepted) =>
      client.responses.create(accepted, requestOptions(signal)).withResponse(),
    );
    refuseWebPage(connection, response);
    const reply = await readReply(data, connection.name, onDelta);
    if (!reply) throw unfinishedReply(connection, "OpenAI's Responses");
    return reply;
  };
}
