import { type AgentResult, runAgent } from "../agent/loop";
import { loadPrompt } from "../agent/prompts";
import { type AskRequest, selectionLabel } from "../protocol/ask";
import { UserError } from "../protocol/errors";
import { codeBlock } from "../protocol/markdown";
import type { Part, TodoItem } from "../protocol/parts";
import type { RunContext } from "../run/context";
import { cutText } from "../session/stream";
import { systemPrompts } from "./system-prompt";
import { readingTools } from "./tools/reading-tools";
import { task } from "./tools/task";
import { updatePlan } from "./tools/update-plan";

const SELECTION_LIMIT = 12_000;

async function withSelection({ workspace, settings }: RunContext, { text, selection }: AskRequest): Promise<string> {
  if (!selection) return text;
  const { startLine = 1, endLine = selection.startLine } = selection;
  const lines = (await workspace.readText(workspace.confine(selection.file))).split("\n").slice(startLine - 1, endLine);
  const numbered = lines.map((line, index) => `${startLine + index}\t${line}`).join("\n");
  const shown = cutText(numbered, Math.min(SELECTION_LIMIT, Math.floor(settings.contextTokens / 2)));
  const code = codeBlock(shown.length < numbered.length ? `${shown}\n[Cut here. read_file has the rest.]` : shown);
  return loadPrompt("chat/selection", { question: text, location: selectionLabel(selection), code });
}

function todoLines(items: readonly TodoItem[], indent = ""): string[] {
  return items.flatMap((item) => [
    `${indent}- [${item.status}] ${item.content}`,
    ...todoLines(item.children ?? [], `${indent}  `),
  ]);
}

/** The session's latest goal and todos, which compaction keeps word for word. */
function currentPlan(parts: readonly Part[]): string {
  const goal = parts.findLast((part) => part.type === "goal");
  const todo = parts.findLast((part) => part.type === "todo");
  return [
    ...(goal ? [`Goal [${goal.status}]: ${goal.title}`, goal.description] : []),
    ...(todo ? ["Todos:", ...todoLines(todo.items)] : []),
  ].join("\n");
}

function whyUnfinished({ end, text, cutShort }: AgentResult): string | undefined {
  if (end === "repeating")
    return "The turn was stopped: the model made the same call five times running. Ask in other words, or try another model.";
  if (cutShort)
    return "The server cut the reply short, at its output limit or by a content filter. Ask the model to go on.";
  return text.trim() ? undefined : "The model gave an empty reply twice. Ask again, or try another model.";
}

/** One chat turn. `unfinished` says why it ended without a whole answer, if it did. */
export async function runChat(run: RunContext, request: AskRequest): Promise<{ text: string; unfinished?: string }> {
  const { model, stream, workspace, code, host } = run;
  if (!request.text.trim()) throw new UserError("The question is empty. Ask something about the code.");
  if (!model) {
    throw new UserError(
      "Chat needs a model. Choose one with Select Model, or with --model or FAULTLINE_MODEL (openai/NAME). Fuzz and Verify work without one.",
      { action: "selectModel" },
    );
  }
  const { session } = stream;
  const environment = { ...run, model };
  const prompts = await systemPrompts(workspace, model.contextTokens);
  const context = { workspace, code, host, environment, taskPrompt: prompts.task, turn: stream };
  const result = await runAgent<typeof context>(environment, {
    key: "chat",
    system: prompts.chat,
    tools: [...readingTools, updatePlan, task],
    context,
    history: [...session.transcript, { role: "user", text: await withSelection(run, request) }],
    pinned: () => currentPlan([...session.state.parts.values()]),
    onHistory: (history) => session.saveTranscript(history),
  });
  const unfinished = whyUnfinished(result);
  if (unfinished) stream.say(unfinished, { kind: "notice" });
  return { text: result.text, ...(unfinished && { unfinished }) };
}
