import type { ModelMessage } from "../protocol/transcript";

const NO_RESULT = "This call was stopped before it gave a result.";

/**
 * Makes a history that every provider accepts, whatever was cancelled: each call is followed by one result,
 * and there is no result without a call and no empty reply.
 */
export function repairHistory(messages: readonly ModelMessage[]): ModelMessage[] {
  return messages.flatMap((message, index): ModelMessage[] => {
    if (message.role === "user") return [message];
    if (message.role === "tool" || (!message.text && message.calls.length === 0)) return [];
    const results = new Map<string, ModelMessage>();
    for (let at = index + 1, next = messages[at]; next?.role === "tool"; next = messages[++at]) {
      results.set(next.callId, next);
    }
    return [
      message,
      ...message.calls.map(({ id }): ModelMessage => results.get(id) ?? { role: "tool", callId: id, text: NO_RESULT }),
    ];
  });
}
