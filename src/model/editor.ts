import { codeOf, messageOf } from "../protocol/errors";
import type { EditorModel } from "../protocol/providers";
import type { ModelMessage, ToolCall } from "../protocol/transcript";
import { argumentsText } from "./calls";
import { overflowIn } from "./failures";
import { type Model, ModelError } from "./model";
import { ReplyText } from "./reply-text";

const FIXES: Record<string, string> = {
  NoPermissions: "Run Select Model, choose it again, and allow Faultline to use it when VS Code asks.",
  Blocked: "Its quota may be spent. Wait, or choose another with Select Model.",
  NotFound: "Choose another with Select Model.",
};

function describeFailure(error: unknown, id: string): ModelError {
  const said = messageOf(error);
  const fix = FIXES[codeOf(error) ?? ""];
  if (fix) return new ModelError("fatal", `The editor refused to use ${id} (${said}). ${fix}`);
  return overflowIn(said, id) ?? new ModelError("transient", `${id} failed (${said}). Try again later.`);
}

function wellFormed(message: ModelMessage): ModelMessage {
  if (message.role !== "assistant") return message;
  return { ...message, calls: message.calls.map((call) => ({ ...call, arguments: argumentsText(call) })) };
}

/** VS Code's question about consent takes no cancel, and a provider may ignore one. */
function untilCancelled(work: Promise<void>, signal: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    signal.addEventListener("abort", reject);
    work.then(resolve, reject).finally(() => signal.removeEventListener("abort", reject));
  });
}

/** A model that the editor offers through `vscode.lm`, which has no system role and reports no usage. */
export function editorModel(id: string, model: EditorModel, contextTokens: number): Model {
  return {
    id,
    contextTokens: Math.min(contextTokens, model.contextTokens || contextTokens),
    async generate({ system, messages, tools }, onDelta, signal) {
      const text = new ReplyText(onDelta);
      const calls: ToolCall[] = [];
      const read = async (): Promise<void> => {
        const history = [{ role: "user" as const, text: system }, ...messages.map(wellFormed)];
        for await (const piece of model.send(history, tools, signal)) {
          signal.throwIfAborted();
          if ("call" in piece) calls.push(piece.call);
          else text.add(piece.text);
        }
      };
      try {
        await untilCancelled(read(), signal);
      } catch (error) {
        signal.throwIfAborted();
        throw describeFailure(error, id);
      }
      signal.throwIfAborted();
      return { message: { role: "assistant", text: text.finish(calls.length === 0), calls }, cutShort: false };
    },
  };
}
