import type { EditorModel } from "../../protocol/providers";
import type { ModelMessage } from "../../protocol/transcript";
import * as vscode from "../vscode";

const JUSTIFICATION = "Faultline uses the model to write tests and harnesses, and to answer in its chat.";

/** The editor's own models, by their names in `faultline.model`. Some forks of VS Code have no such API. */
export async function editorModels(): Promise<Map<string, vscode.LanguageModelChat>> {
  const models = (await vscode.lm?.selectChatModels?.()) ?? [];
  return new Map(models.map((model) => [`${model.vendor}/${model.id}`, model]));
}

function toEditor(messages: readonly ModelMessage[]): vscode.LanguageModelChatMessage[] {
  const { User, Assistant } = vscode.LanguageModelChatMessage;
  const converted: vscode.LanguageModelChatMessage[] = [];
  for (const [index, message] of messages.entries()) {
    if (message.role === "user") converted.push(User(message.text));
    else if (message.role === "assistant") {
      const text = message.text ? [new vscode.LanguageModelTextPart(message.text)] : [];
      const calls = message.calls.map(
        (call) => new vscode.LanguageModelToolCallPart(call.id, call.name, JSON.parse(call.arguments)),
      );
      converted.push(Assistant([...text, ...calls]));
    } else {
      const result = new vscode.LanguageModelToolResultPart(message.callId, [
        new vscode.LanguageModelTextPart(message.text),
      ]);
      // The results of one reply's calls belong in one message.
      if (messages[index - 1]?.role === "tool") converted.at(-1)?.content.push(result);
      else converted.push(User([result]));
    }
  }
  return converted;
}

export async function editorModel(name: string): Promise<EditorModel | undefined> {
  const model = (await editorModels()).get(name);
  if (!model) return undefined;
  return {
    contextTokens: model.maxInputTokens,
    async *send(messages, descriptions, signal) {
      signal.throwIfAborted();
      const source = new vscode.CancellationTokenSource();
      const cancel = (): void => source.cancel();
      signal.addEventListener("abort", cancel);
      try {
        const tools = descriptions.map(({ parameters, ...tool }) => ({ ...tool, inputSchema: parameters }));
        const { stream } = await model.sendRequest(
          toEditor(messages),
          { justification: JUSTIFICATION, tools },
          source.token,
        );
        for await (const part of stream) {
          if (part instanceof vscode.LanguageModelTextPart) yield { text: part.value };
          else if (part instanceof vscode.LanguageModelToolCallPart) {
            yield { call: { id: part.callId, name: part.name, arguments: JSON.stringify(part.input) } };
          }
        }
      } finally {
        signal.removeEventListener("abort", cancel);
        source.dispose();
      }
    },
  };
}
