import { type AgentResult, runAgent } from "../agent/loop";
import { loadPrompt } from "../agent/prompts";
import type { Tool } from "../agent/tool";
import { UserError } from "../protocol/errors";
import { escapeMarkdown } from "../protocol/markdown";
import type { ChatReport, FixVerdict } from "../protocol/results";
import type { RunContext } from "../run/context";
import { notApproved } from "./approvals/ask-user";
import { currentPlan } from "./current-plan";
import { describeVerdicts } from "./fixes/evidence-text";
import type { FixLedger } from "./fixes/ledger";
import type { Modes } from "./modes";
import { systemPrompts } from "./system-prompt";
import { chatTools } from "./tools";
import type { Delegation } from "./tools/task";
import type { Turn } from "./turn";

/** How often in one turn the model hears that its fix did not hold, and may try again. */
const FIX_RETRIES = 3;

/** What the app gives the chat. */
export interface ChatSetup {
  modes: Modes;
  /** Tools from outside Faultline. Each call needs the user's approval, as a command does. */
  extraTools?(): Promise<readonly Tool[]>;
}

function whyUnfinished({ end, text, cutShort }: AgentResult, { unanswered }: Turn): string | undefined {
  if (end === "repeating")
    return "The turn was stopped: the model made the same call five times running. Ask in other words, or try another model.";
  if (cutShort)
    return "The server cut the reply short, at its output limit or by a content filter. Ask the model to go on.";
  if (unanswered.length > 0) return notApproved(unanswered);
  return text.trim() ? undefined : "The model gave an empty reply twice. Ask again, or try another model.";
}

async function tellVerdicts({ workspace }: RunContext, verdicts: readonly FixVerdict[]): Promise<string> {
  return loadPrompt("chat/verdicts", { verdicts: await describeVerdicts(workspace, verdicts) });
}

/** The model's part of a turn. Each time that it answers, the findings that it may have fixed are judged. */
export async function converse(
  run: RunContext,
  setup: ChatSetup,
  fixes: FixLedger,
  question: string,
): Promise<ChatReport> {
  const { model, stream } = run;
  if (!model) {
    throw new UserError(
      "Chat needs a model. Choose one with Select Model, or with --model or FAULTLINE_MODEL (openai/NAME). /fuzz, /verify and /search work without one.",
      { action: "selectModel" },
    );
  }
  const { session } = stream;
  const environment = { ...run, model };
  const prompts = await systemPrompts(run.workspace, model.contextTokens);
  const turn: Turn & Delegation = {
    ...run,
    environment,
    taskPrompt: prompts.task,
    modes: setup.modes,
    fixes,
    unanswered: [],
  };

  let untold: FixVerdict[] = [];
  let retries = 0;
  let editsJudged = 0;
  const review = async (): Promise<string | undefined> => {
    const verdicts = await fixes.judge();
    const hasEdited = fixes.editsMade() > editsJudged;
    editsJudged = fixes.editsMade();
    if (hasEdited && verdicts.some(({ status }) => status !== "fixed") && retries++ < FIX_RETRIES) {
      return loadPrompt("chat/try-again", { told: await tellVerdicts(run, verdicts) });
    }
    untold = verdicts;
    return undefined;
  };

  const result = await runAgent(environment, {
    key: "chat",
    system: prompts.chat,
    tools: chatTools(run.host, (await setup.extraTools?.()) ?? []),
    context: turn,
    history: [...session.transcript, { role: "user", text: question }],
    pinned: () => currentPlan(session),
    onHistory: (history) => session.saveTranscript(history),
    onContext: (tokens) => session.emit({ type: "context", context: { tokens, window: model.contextTokens } }),
    review,
  });
  // A turn that was stopped for going round has had no review.
  if (result.end !== "answered") untold = await fixes.judge();
  if (untold.length > 0) {
    const text = await tellVerdicts(run, untold);
    session.saveTranscript([...session.transcript, { role: "user", text }]);
  }

  const unfinished = whyUnfinished(result, turn);
  if (unfinished) stream.say(escapeMarkdown(unfinished), { kind: "notice" });
  return { text: result.text, ...(unfinished && { unfinished }), ...fixes.report() };
}
