import { randomBytes } from "node:crypto";
import { z } from "zod";
import type { ToolCall } from "../../protocol/transcript";
import { type Delta, ModelError, type Reply } from "../model";

const callDeltaSchema = z.object({
  index: z.number().nullish(),
  id: z.string().nullish(),
  function: z.object({ name: z.string().nullish(), arguments: z.unknown().optional() }).nullish(),
  extra_content: z.unknown().optional(),
});

// Nearly everything is optional: Azure sends chunks with no choices and no delta, and Gemini calls with no index.
const chunkSchema = z.object({
  choices: z
    .array(
      z.object({
        delta: z
          .object({
            content: z.string().nullish(),
            refusal: z.string().nullish(),
            reasoning: z.string().nullish(),
            reasoning_content: z.string().nullish(),
            tool_calls: z.array(callDeltaSchema).nullish(),
          })
          .nullish(),
        finish_reason: z.string().nullish(),
      }),
    )
    .nullish(),
  usage: z.object({ prompt_tokens: z.number(), completion_tokens: z.number() }).nullish().catch(undefined),
});

/** Builds one reply from the chunks of a Chat Completions stream. */
export class ChunkAssembler {
  private text = "";
  private reasoningContent = "";
  private readonly calls: { index: number | null | undefined; call: ToolCall }[] = [];
  private finishReason: string | undefined;
  private usage: Reply["usage"];

  constructor(private readonly onDelta: (delta: Delta) => void) {}

  add(raw: unknown): void {
    const chunk = chunkSchema.safeParse(raw).data;
    if (!chunk)
      throw new ModelError("fatal", "The server's reply is not a Chat Completions stream. Check its address.");
    if (chunk.usage)
      this.usage = { inputTokens: chunk.usage.prompt_tokens, outputTokens: chunk.usage.completion_tokens };
    const choice = chunk.choices?.[0];
    this.finishReason = choice?.finish_reason || this.finishReason;
    const delta = choice?.delta;
    if (!delta) return;

    // vLLM renamed `reasoning_content` to `reasoning`.
    const reasoning = delta.reasoning_content || delta.reasoning;
    if (reasoning) this.onDelta({ type: "reasoning", text: reasoning });
    this.reasoningContent += delta.reasoning_content ?? "";
    const text = delta.content || delta.refusal;
    if (text) {
      this.text += text;
      this.onDelta({ type: "text", text });
    }
    for (const call of delta.tool_calls ?? []) this.addCall(call);
  }

  /** Undefined if the stream ended before the server said that the reply was over. */
  finish(): Reply | undefined {
    if (!this.finishReason) return undefined;
    const calls = this.calls.map(({ call }) => ({ ...call, id: call.id || `call_${randomBytes(6).toString("hex")}` }));
    // DeepSeek refuses later requests unless the reasoning of a turn with calls comes back.
    const providerData =
      calls.length && this.reasoningContent ? { reasoning_content: this.reasoningContent } : undefined;
    return {
      message: { role: "assistant", text: this.text, calls, ...(providerData && { providerData }) },
      cutShort: ["length", "content_filter"].includes(this.finishReason),
      usage: this.usage,
    };
  }

  private addCall({ index, id, function: part, extra_content }: z.infer<typeof callDeltaSchema>): void {
    // The id decides before the index, since Ollama gives every call the index 0.
    const startsUnnumberedCall = index == null && Boolean(part?.name);
    let entry = id
      ? this.calls.find(({ call }) => call.id === id)
      : this.calls.findLast((known) => !startsUnnumberedCall && (index == null || known.index === index));
    if (!entry) {
      entry = { index, call: { id: id ?? "", name: "", arguments: "" } };
      this.calls.push(entry);
    }
    const { call } = entry;
    call.name ||= part?.name ?? "";
    const fragment = part?.arguments ?? "";
    call.arguments += typeof fragment === "string" ? fragment : JSON.stringify(fragment);
    // Gemini's thought signature, which it wants back.
    if (extra_content) call.providerData = { extra_content };
  }
}
