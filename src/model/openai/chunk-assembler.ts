import { z } from "zod";
import type { ToolCall } from "../../protocol/transcript";
import { callsInText, newCallId } from "../calls";
import { type Delta, ModelError, type Reply, type ToolDescription } from "../model";
import { ReplyText } from "../reply-text";

const callDeltaSchema = z.object({
  index: z.number().nullish(),
  id: z.string().nullish(),
  function: z.object({ name: z.string().nullish(), arguments: z.unknown().optional() }).nullish(),
  extra_content: z.unknown().optional(),
});

/** Mistral's reasoning models send a list of these where others send a string. */
const pieceSchema = z.object({
  text: z.string().nullish(),
  thinking: z.array(z.object({ text: z.string().nullish() })).nullish(),
});

// Nearly everything is optional: Azure sends chunks with no choices and no delta, and Gemini calls with no index.
const chunkSchema = z.object({
  choices: z
    .array(
      z.object({
        delta: z
          .object({
            content: z.union([z.string(), z.array(pieceSchema)]).nullish(),
            refusal: z.string().nullish(),
            reasoning: z.string().nullish(),
            reasoning_content: z.string().nullish(),
            reasoning_details: z.array(z.looseObject({ type: z.string() })).catch([]),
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
  private readonly text: ReplyText;
  /** What a server wants back with a reply's calls: DeepSeek the reasoning, even if empty, and OpenRouter its seals. */
  private readonly kept: { reasoning_content?: string; reasoning_details?: object[] } = {};
  private readonly calls: { index: number | null | undefined; call: ToolCall }[] = [];
  private finishReason: string | undefined;
  private usage: Reply["usage"];

  constructor(
    private readonly host: string,
    private readonly tools: readonly ToolDescription[],
    onDelta: (delta: Delta) => void,
  ) {
    this.text = new ReplyText(onDelta);
  }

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
    this.text.addReasoning(delta.reasoning_content || delta.reasoning || "");
    const { kept } = this;
    if (delta.reasoning_content != null)
      kept.reasoning_content = (kept.reasoning_content ?? "") + delta.reasoning_content;
    const seals = delta.reasoning_details.filter(({ type }) => type === "reasoning.encrypted");
    if (seals.length > 0) kept.reasoning_details = [...(kept.reasoning_details ?? []), ...seals];
    for (const piece of Array.isArray(delta.content) ? delta.content : [{ text: delta.content || delta.refusal }]) {
      for (const thought of piece.thinking ?? []) this.text.addReasoning(thought.text ?? "");
      this.text.add(piece.text ?? "");
    }
    for (const call of delta.tool_calls ?? []) this.addCall(call);
  }

  /** Undefined if the stream ended before the server said that the reply was over. */
  finish(): Reply | undefined {
    // OpenRouter ends a reply that failed upstream with the reason "error".
    if (!this.finishReason || this.finishReason === "error") return undefined;
    const cutShort = ["length", "content_filter"].includes(this.finishReason);
    const sent = this.calls.map(({ call }) => ({ ...call, id: call.id || newCallId() }));
    const answer = this.text.finish(!cutShort && sent.length === 0);
    const written = sent.length === 0 && !cutShort ? callsInText(answer, this.tools) : undefined;
    if (written) this.text.replaceAnswer(written.text);
    const { text, calls } = written ?? { text: answer, calls: sent };
    const keeps = calls.some((call) => call.providerData || Object.keys(this.kept).length > 0);
    const providerData = keeps && { ...this.kept, host: this.host };
    return {
      message: { role: "assistant", text, calls, ...(providerData && { providerData }) },
      cutShort,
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
