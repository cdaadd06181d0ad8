import { repairHistory } from "../model/history-repair";
import type { Delta, Model, ModelRequest, Reply } from "../model/model";
import { withRetries } from "../model/retry";
import type { Usage } from "../protocol/events";
import type { Stream } from "../session/stream";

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

/** One request with its retries, counted. With a `key`, the reply streams into text and reasoning Parts. */
export async function generate(environment: AgentEnvironment, request: ModelRequest, key?: string): Promise<Reply> {
  const { model, stream, signal, usage } = environment;
  const repaired = { ...request, messages: repairHistory(request.messages) };
  const shown = new Set<Delta["type"]>();

  const onDelta = ({ type, text }: Delta): void => {
    if (key === undefined) return;
    if (shown.has(type)) stream.append(`${key}.${type}`, text);
    else if (text.trim()) {
      shown.add(type);
      stream.put(`${key}.${type}`, { type, text });
    }
  };
  const reply = await withRetries(
    () => model.generate(repaired, onDelta, signal),
    {
      waiting(error, waitMs) {
        // The next attempt starts from the beginning, and must not show the same words twice.
        for (const type of shown) stream.put(`${key}.${type}`, { type, text: "" });
        shown.clear();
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
