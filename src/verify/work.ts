import { type AgentEnd, runAgent } from "../agent/loop";
import { loadPrompt } from "../agent/prompts";
import type { Model } from "../model/model";
import type { ModelMessage } from "../protocol/transcript";
import { hidesRtl } from "./files/access";
import { isFile } from "./files/find";
import { runGate } from "./gate";
import type { Job } from "./job";
import { type Progress, recordRead } from "./stages/progress";
import type { Stage } from "./stages/stage";
import { positionOf, stageTips } from "./tips";
import { toolsFor } from "./tools";
import type { StageEnding, StageSession } from "./tools/stage-session";

const MAX_REQUESTS_PER_STAGE = 100;
const NUDGES = 2;

const UNFINISHED: Record<AgentEnd, string> = {
  answered: "The model stopped calling tools.",
  stopped: "A tool ended the model's turn.",
  repeating: "The model kept repeating one call.",
  round_limit: `The model made ${MAX_REQUESTS_PER_STAGE} requests without completing the stage.`,
};

export type Visit = {
  /** Prefixes the keys of the Parts. */
  key: string;
  stage: Stage;
  progress: Progress;
  history: ModelMessage[];
  /** The user's comment, if they have just rejected this stage. */
  rejection: string | null;
};

export type VisitResult = { ending: StageEnding; progress: Progress; history: ModelMessage[] };

/** Has the agent work on one stage, until Complete passes or the work comes to a halt. */
export async function workOnStage(job: Job, model: Model, visit: Visit): Promise<VisitResult> {
  const { stage, rejection } = visit;
  await copyTemplates(job, stage);

  // Where the RTL is hidden, the stage gets a conversation of its own, since the main one may have seen it.
  const isApart = hidesRtl(job, stage);
  const earlier = isApart ? [] : visit.history;
  const tips = await stageTips(job, stage, (text) => earlier.some((message) => message.text.includes(text)));
  const briefing = [rejection !== null && loadPrompt("verify/rejected", { comment: rejection }), tips.text];
  const session: StageSession = { job, stage, progress: tips.attached.reduce(recordRead, visit.progress) };

  const result = await runAgent(
    { ...job.run, model },
    {
      key: visit.key,
      system: job.flow.systemPrompt ?? loadPrompt("verify/system"),
      tools: toolsFor(job, stage),
      context: session,
      history: brief(earlier, briefing.filter(Boolean).join("\n\n")),
      maxRounds: MAX_REQUESTS_PER_STAGE,
      nudge: { text: loadPrompt("verify/nudge"), times: NUDGES },
      pinned: () => loadPrompt("verify/recall", { stage: stage.name }),
    },
  );
  if (session.failure) throw session.failure;
  const ending = session.ending ?? { kind: "stuck", reason: UNFINISHED[result.end] };
  if (!isApart) return { ending, progress: session.progress, history: result.history };

  const note = loadPrompt("verify/done-apart", { position: positionOf(job, stage), stage: stage.name });
  const history = ending.kind === "stuck" ? visit.history : brief(visit.history, note);
  return { ending, progress: session.progress, history };
}

/** With no model nobody does the work, but the gate can still judge what is already there. */
export async function judgeStage(job: Job, { key, stage }: Pick<Visit, "key" | "stage">): Promise<StageEnding> {
  if (stage.task.length > 0 && stage.outputFiles.length + stage.checkers.length === 0) {
    return { kind: "stuck", reason: "It has a task but no gate, and there is no model to do the task." };
  }
  const verdict = await job.run.stream.step(
    `${key}.check`,
    "Check",
    { stage: stage.name },
    () => runGate(job, stage, undefined),
    (result) => ({
      success: result.passed,
      summary: result.passed ? result.message : [result.error, result.details].filter(Boolean).join("\n\n"),
    }),
  );
  if (!verdict.passed) return { kind: "stuck", reason: `With no model, only its gate was run: ${verdict.error}` };
  return verdict.question ? { kind: "review", question: verdict.question } : { kind: "passed" };
}

/** Adds the tips to the result of Complete. That saves a request, and some servers refuse a user message after a result. */
function brief(history: ModelMessage[], text: string): ModelMessage[] {
  const last = history.at(-1);
  if (last === undefined || last.role === "assistant") return [...history, { role: "user", text }];
  return [...history.slice(0, -1), { ...last, text: `${last.text}\n\n${text}` }];
}

async function copyTemplates(job: Job, stage: Stage): Promise<void> {
  for (const { name, text } of stage.templates) {
    const file = `${job.design.outDir}/${name}`;
    if (!isFile(job.run.workspace, file)) await job.files.write(file, text);
  }
}
