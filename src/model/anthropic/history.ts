import { createHash } from "node:crypto";
import type { ContentBlockParam, MessageParam } from "@anthropic-ai/sdk/resources/messages";
import { z } from "zod";
import type { AssistantMessage } from "../../protocol/transcript";
import { argumentsObject } from "../calls";
import type { ModelRequest } from "../model";

/** A reply's blocks as they came, and a digest of the conversation that they answered. */
const keptSchema = z.object({ conversation: z.string(), blocks: z.array(z.looseObject({ type: z.string() })) });

export interface History {
  messages: MessageParam[];
  /** The digest of the whole conversation, to keep with the reply to it. */
  conversation: string;
  /** The digests of the replies whose thinking is sent back. */
  replayed: string[];
}

/** Another provider's call ids may repeat, or hold characters that Anthropic refuses. */
function plainBlocks({ text, calls }: AssistantMessage, index: number): ContentBlockParam[] {
  return [
    ...(text.trim() ? [{ type: "text" as const, text }] : []),
    ...calls.map((call, at) => ({
      type: "tool_use" as const,
      id: `call_${index}_${at}`,
      name: call.name,
      input: argumentsObject(call),
    })),
  ];
}

/**
 * The history in Anthropic's form. Thinking goes back byte for byte, but its signature holds only for the model, system
 * prompt, tools and messages before it. Where compaction has changed those, or it was `refused`, it is left out.
 */
export function toHistory(model: string, request: ModelRequest, refused: ReadonlySet<string>): History {
  const hash = createHash("sha256").update(JSON.stringify([model, request.system, request.tools]));
  const digest = (): string => hash.copy().digest("base64url").slice(0, 16);
  const turns: { role: "user" | "assistant"; content: ContentBlockParam[] }[] = [];
  const replayed: string[] = [];
  let callIds: string[] = [];

  for (const [index, message] of request.messages.entries()) {
    let blocks: ContentBlockParam[];
    if (message.role === "assistant") {
      const kept = keptSchema.safeParse(message.providerData?.anthropic).data;
      const holds = kept?.conversation === digest() && !refused.has(kept.conversation);
      if (holds) replayed.push(kept.conversation);
      blocks = holds ? (kept.blocks as unknown as ContentBlockParam[]) : plainBlocks(message, index);
      callIds = blocks.flatMap((block) => (block.type === "tool_use" ? [block.id] : []));
    } else if (message.role === "tool") {
      // A repaired history has one result for each call, in order.
      blocks = [{ type: "tool_result", tool_use_id: callIds.shift() ?? message.callId, content: message.text }];
    } else blocks = message.text.trim() ? [{ type: "text", text: message.text }] : [];

    hash.update(JSON.stringify(blocks));
    const role = message.role === "assistant" ? "assistant" : "user";
    const last = turns.at(-1);
    if (last?.role === role) last.content.push(...blocks);
    else if (blocks.length > 0) turns.push({ role, content: [...blocks] });
  }

  // The mark has everything up to it cached, for the next request of the loop.
  const newest = turns.at(-1)?.content;
  const end = newest?.at(-1);
  if (end?.type === "text" || end?.type === "tool_result")
    newest?.splice(-1, 1, { ...end, cache_control: { type: "ephemeral" } });
  return { messages: turns, conversation: digest(), replayed };
}
