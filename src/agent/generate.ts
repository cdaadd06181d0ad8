import { repairHistory } from "../model/history-repair";
import type { Model, ModelRequest, Reply } from "../model/model";
import { withRetries } from "../model/retry";
import type { Usage } from "../protocol/events";
import { redact } from "../session/secrets";
import type { Stream } from "../session/stream";
import { ReplyParts } from "./reply-parts";

/** Code and JSON take more tokens than prose does, so this errs on the side of too many. */
export const CHARACTERS_PER_TOKEN = 3;

/** What an agent runs in. A run's context is one, once it is known to have a model. */
export interface AgentEnvironment {
  model: Model;
  stream: Stream;
  signal: AbortSignal;
  /** Added to with each request. */
  usage: Usage;
}

export function emptyUsage(): Usage {
  return { requests: 0, inputTokens: 0, outputTokens: 0, tokens: 0 };
}

export function estimateTokens(value: unknown): number {
  return Math.ceil(JSON.stringify(value).length / CHARACTERS_PER_TOKEN);
}

/** Prompts quote files, as attachments and AGENTS.md do. Tools' results are redacted where they are made. */
function withoutKeys(request: ModelRequest): ModelRequest {
  const messages = request.messages.map((each) => (each.role === "user" ? { ...each, text: redact(each.text) } : each));
  return { ...request, system: redact(request.system), messages };
}

/** One request with its retries, counted. With a `key`, the reply streams into text and reasoning Parts. */
export async function generate(environment: AgentEnvironment, request: ModelRequest, key?: string): Promise<Reply> {
  const { model, stream, signal, usage } = environment;
  const repaired = withoutKeys({ ...request, messages: repairHistory(request.messages) });
  const shown = key === undefined ? undefined : new ReplyParts(stream, key);
  const reply = await withRetries(
    () => model.generate(repaired, (delta) => shown?.show(delta), signal),
    {
      waiting(error, waitMs) {
        // The next attempt starts from the beginning, and must not show the same words twice.
        shown?.show({ type: "restate", reasoning: "", text: "" });
        const [cause] = error.message.split(/(?<=\))\. /);
        const detail = `${cause}. Trying again in ${Math.ceil(waitMs / 1000)} s.`;
        stream.session.emit({ type: "status", status: "retry", detail });
      },
      retrying: () => stream.session.emit({ type: "status", status: "busy" }),
    },
    signal,
  );

  usage.requests += 1;
  usage.inputTokens += reply.usage?.inputTokens ?? estimateTokens(repaired);
  usage.outputTokens += reply.usage?.outputTokens ?? estimateTokens(reply.message);
  usage.tokens = usage.inputTokens + usage.outputTokens;
  return reply;
}
