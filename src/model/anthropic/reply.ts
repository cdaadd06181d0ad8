import type { ContentBlock, RawMessageStreamEvent, StopReason } from "@anthropic-ai/sdk/resources/messages";
import type { ToolCall } from "../../protocol/transcript";
import { argumentsObject } from "../calls";
import type { Delta, Reply } from "../model";

const CUT_SHORT: readonly (StopReason | null)[] = ["max_tokens", "refusal", "model_context_window_exceeded"];
const INPUT_COUNTS = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"] as const;
type Counts = Partial<Record<(typeof INPUT_COUNTS)[number] | "output_tokens", number | null>>;

interface Draft {
  block: ContentBlock;
  /** A call's arguments so far. */
  json: string;
}

function toReply(drafts: Draft[], stopReason: StopReason | null, counts: Counts, conversation: string): Reply {
  const calls: ToolCall[] = [];
  const blocks = drafts.flatMap(({ block, json }): ContentBlock[] => {
    // Anthropic refuses its own empty text in a later request.
    if (block.type !== "tool_use") return block.type === "text" && !block.text.trim() ? [] : [block];
    const call = { id: block.id, name: block.name, arguments: json || JSON.stringify(block.input ?? {}) };
    calls.push(call);
    return [{ ...block, input: argumentsObject(call) }];
  });
  const text = blocks.map((block) => (block.type === "text" ? block.text : "")).join("");
  const thought = blocks.some((block) => block.type === "thinking" || block.type === "redacted_thinking");
  const keep = thought && blocks.every((block) => block.type !== "thinking" || block.signature);
  const inputTokens = INPUT_COUNTS.reduce((sum, name) => sum + (counts[name] ?? 0), 0);
  return {
    message: { role: "assistant", text, calls, ...(keep && { providerData: { anthropic: { conversation, blocks } } }) },
    cutShort: CUT_SHORT.includes(stopReason),
    usage: inputTokens > 0 ? { inputTokens, outputTokens: counts.output_tokens ?? 0 } : undefined,
  };
}

/** Builds one reply from the events of a Messages stream. Undefined if it ended before the reply did. */
export async function readReply(
  events: AsyncIterable<RawMessageStreamEvent>,
  conversation: string,
  onDelta: (delta: Delta) => void,
): Promise<Reply | undefined> {
  const drafts = new Map<number, Draft>();
  const counts: Counts = {};
  let stopReason: StopReason | null = null;
  const count = (usage: Counts = {}): void => {
    for (const name of [...INPUT_COUNTS, "output_tokens"] as const) counts[name] = usage[name] ?? counts[name];
  };

  for await (const event of events) {
    if (event.type === "message_stop") return toReply([...drafts.values()], stopReason, counts, conversation);
    if (event.type === "message_start") count(event.message.usage);
    else if (event.type === "message_delta") {
      stopReason = event.delta.stop_reason;
      count(event.usage);
    } else if (event.type === "content_block_start") drafts.set(event.index, { block: event.content_block, json: "" });
    else if (event.type === "content_block_delta") {
      const draft = drafts.get(event.index);
      if (!draft) continue;
      const { block } = draft;
      const { delta } = event;
      if (delta.type === "input_json_delta") draft.json += delta.partial_json;
      else if (delta.type === "signature_delta" && block.type === "thinking") block.signature = delta.signature;
      else if (delta.type === "thinking_delta" && block.type === "thinking") {
        block.thinking += delta.thinking;
        onDelta({ type: "reasoning", text: delta.thinking });
      } else if (delta.type === "text_delta" && block.type === "text") {
        block.text += delta.text;
        onDelta({ type: "text", text: delta.text });
      }
    }
  }
  return undefined;
}
