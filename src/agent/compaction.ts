import type { ModelRequest } from "../model/model";
import { UserError } from "../protocol/errors";
import type { ModelMessage } from "../protocol/transcript";
import { cutText } from "../session/stream";
import { type AgentEnvironment, CHARACTERS_PER_TOKEN, estimateTokens, generate } from "./generate";
import { loadPrompt } from "./prompts";
import { outputHint } from "./read-output";

/** The share of the window that a request may fill. The rest is for the reply. */
const REQUEST_SHARE = 0.8;
// Shares of the room that the system prompt and the tools leave for messages.
const KEPT_SHARE = 0.3;
const SUMMARY_SHARE = 0.15;
const ASKED_SHARE = 0.25;
/** Dropping output is enough only if it leaves this little, or the next round would compact again. */
const ENOUGH_SHARE = 0.6;
const LEAST_ROOM = 200;
/** Output shorter than this costs no more than the note that would replace it. */
const WORTH_DROPPING = 200;

/** Tokens that one request may take. */
export function requestBudget(contextTokens: number): number {
  return Math.floor(contextTokens * REQUEST_SHARE);
}

/** Where the latest messages begin: as many as fit, at least one round, and never between a call and its result. */
function startOfLatest(messages: readonly ModelMessage[], tokens: number): number {
  let start = messages.length;
  let used = 0;
  for (let index = messages.length - 1; index >= 0; index--) {
    used += estimateTokens(messages[index]);
    if (used > tokens && start < messages.length) break;
    if (messages[index]?.role !== "tool") start = index;
  }
  return start;
}

function shorten(message: ModelMessage, length: number): ModelMessage {
  if (message.role !== "tool" || message.text.length <= length + WORTH_DROPPING) return message;
  const kept = cutText(message.text, length);
  const hint = message.outputId ? ` ${outputHint(message.outputId, 0)}` : "";
  return { ...message, text: `${kept}\n[Output dropped to save room.]${hint}`.trimStart() };
}

/** One round's results can outgrow the window by themselves, when a reply makes many calls. */
function fitLatest(latest: readonly ModelMessage[], tokens: number): readonly ModelMessage[] {
  if (estimateTokens(latest) <= tokens) return latest;
  const results = latest.filter((message) => message.role === "tool").length;
  const spare = tokens - estimateTokens(dropToolOutput(latest));
  const each = Math.max(0, Math.floor((spare * CHARACTERS_PER_TOKEN * 0.8) / results) - WORTH_DROPPING);
  return latest.map((message) => shorten(message, each));
}

function render(message: ModelMessage): string {
  if (message.role !== "assistant") return `${message.role === "user" ? "User" : "Result"}: ${message.text}`;
  const calls = message.calls.map((call) => `Call: ${call.name} ${call.arguments}`);
  return [...(message.text ? [`Assistant: ${message.text}`] : []), ...calls].join("\n");
}

/** The messages as text of about `tokens`, cutting the longest first and tool output before anything else. */
function renderWithin(messages: readonly ModelMessage[], tokens: number): string {
  const entries = messages.map((message) => ({ text: render(message), weight: message.role === "tool" ? 1 : 4 }));
  for (let length = tokens * CHARACTERS_PER_TOKEN; ; length = Math.floor(length * 0.7)) {
    const text = entries.map((entry) => cutText(entry.text, length * entry.weight)).join("\n\n");
    if (estimateTokens(text) <= tokens || length === 0) return text;
  }
}

async function summarise(
  environment: AgentEnvironment,
  older: readonly ModelMessage[],
  budget: number,
  room: number,
): Promise<string> {
  const length = Math.floor(room * SUMMARY_SHARE) * CHARACTERS_PER_TOKEN;
  const system = loadPrompt("agent/summarise", { words: Math.min(800, Math.floor(length / 8)) });
  const text = renderWithin(older, budget - estimateTokens(system) - 50);
  const { message } = await generate(environment, { system, messages: [{ role: "user", text }], tools: [] });
  return cutText(message.text.trim(), length);
}

export interface CompactionOptions {
  key: string;
  /** Tokens that the request may take afterwards. */
  budget: number;
  /** What the user last asked, which is kept in their words. */
  asked: string;
  /** What must survive as it is: the goal and the todos. */
  pinned: string;
}

/** Compacts at the user's wish: a summary takes the place of every message. */
export async function summariseAll(
  environment: AgentEnvironment,
  messages: readonly ModelMessage[],
  pinned: string,
): Promise<{ summary: string; messages: ModelMessage[] }> {
  const budget = requestBudget(environment.model.contextTokens);
  const summary = await summarise(environment, messages, budget, budget);
  if (!summary) throw new UserError("The model wrote no summary, so the conversation is as it was. Try again.");
  return { summary, messages: [{ role: "user", text: loadPrompt("agent/summary", { summary, pinned }) }] };
}

/** The messages without their tools' output, which the model can still page through. */
export function dropToolOutput(messages: readonly ModelMessage[]): ModelMessage[] {
  return messages.map((message) => shorten(message, 0));
}

/** Makes a request's messages fit: first by dropping old tool output, then by summarising older turns. */
export async function compact(
  environment: AgentEnvironment,
  request: ModelRequest,
  options: CompactionOptions,
): Promise<ModelMessage[]> {
  const { key, budget, pinned } = options;
  const room = budget - estimateTokens({ ...request, messages: [] });
  if (room < LEAST_ROOM) {
    throw new UserError(
      `A window of ${environment.model.contextTokens} tokens has no room beside the instructions and the tools. Choose a model that takes 8000 or more, and set faultline.contextTokens or FAULTLINE_CONTEXT_TOKENS.`,
    );
  }
  const start = startOfLatest(request.messages, room * KEPT_SHARE);
  const older = request.messages.slice(0, start);
  const latest = fitLatest(request.messages.slice(start), room * (1 - SUMMARY_SHARE - ASKED_SHARE));
  const tooLong = new UserError(
    `The conversation cannot be made to fit the model's window of ${environment.model.contextTokens} tokens. Send less at once or start a new chat; if the model takes more, raise faultline.contextTokens or FAULTLINE_CONTEXT_TOKENS.`,
  );
  if (estimateTokens(latest) > room) throw tooLong;

  const pruned = [...dropToolOutput(older), ...latest];
  if (older.length === 0 || estimateTokens(pruned) <= room * ENOUGH_SHARE) {
    const text = "Old tool output was dropped from the model's context to save room.";
    environment.stream.put(key, { type: "text", text, view: { kind: "notice" } });
    return pruned;
  }

  const summary = await summarise(environment, older, budget, room);
  const asked = cutText(options.asked, Math.floor(room * ASKED_SHARE) * CHARACTERS_PER_TOKEN);
  const earlier = loadPrompt("agent/summary", { summary: summary || "(none)", pinned });
  const recap = loadPrompt("agent/recap", { earlier, asked });
  const compacted: ModelMessage[] = [{ role: "user", text: recap }, ...latest];
  if (estimateTokens(compacted) > room) throw tooLong;
  const text = "Earlier turns were summarised to fit the model's context.";
  environment.stream.put(key, { type: "text", text, view: { kind: "compaction", summary } });
  return compacted;
}
