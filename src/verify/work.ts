import { type AgentEnd, runAgent } from "../agent/loop";
import { loadPrompt } from "../agent/prompts";
import type { Model } from "../model/model";
import type { ModelMessage } from "../protocol/transcript";
import { hidesRtl } from "./files/access";
import { isFile } from "./files/find";
import { showGate } from "./gate";
import type { Job } from "./job";
import { type Progress, recordRead } from "./stages/progress";
import type { Stage } from "./stages/stage";
import { positionOf, stageTips } from "./tips";
import { toolsFor } from "./tools";
import { endingOf, type StageEnding, type StageSession } from "./tools/stage-session";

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
  /** What the agent must know of why the stage is open again. */
  news: string[];
};

export type VisitResult = { ending: StageEnding; progress: Progress; history: ModelMessage[] };

/** Does the work of one stage, until its gate passes or the work comes to a halt. */
export type Worker = (job: Job, visit: Visit) => Promise<VisitResult>;

/** Makes a stage ready for an agent. The briefing leaves out what the `earlier` conversation already holds. */
export async function openStage(
  job: Job,
  { stage, progress, news }: Visit,
  earlier: ModelMessage[],
): Promise<{ session: StageSession; briefing: string }> {
  await copyTemplates(job, stage);
  const tips = await stageTips(job, stage, (text) => earlier.some((message) => message.text.includes(text)));
  return {
    session: { job, stage, news, progress: tips.attached.reduce(recordRead, progress) },
    briefing: [tips.text, ...news].join("\n\n"),
  };
}

/** The run's own model, or with none, the gate alone. */
export const builtInWorker: Worker = async (job, visit) =>
  job.run.model ? workOnStage(job, job.run.model, visit) : { ...visit, ending: await judgeStage(job, visit) };

async function workOnStage(job: Job, model: Model, visit: Visit): Promise<VisitResult> {
  const { stage } = visit;
  // Where the RTL is hidden, the stage gets a conversation of its own, since the main one may have seen it.
  const isApart = hidesRtl(job, stage);
  const earlier = isApart ? [] : visit.history;
  const { session, briefing } = await openStage(job, visit, earlier);

  const result = await runAgent(
    { ...job.run, model },
    {
      key: visit.key,
      system: job.flow.systemPrompt ?? loadPrompt("verify/system"),
      tools: toolsFor(job, stage),
      context: session,
      history: brief(earlier, briefing),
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
async function judgeStage(job: Job, { key, stage }: Pick<Visit, "key" | "stage">): Promise<StageEnding> {
  if (stage.task.length > 0 && stage.outputFiles.length + stage.checkers.length === 0) {
    return { kind: "stuck", reason: "It has a task but no gate, and there is no model to do the task." };
  }
  const verdict = await showGate(job, stage, key);
  if (!verdict.passed) return { kind: "stuck", reason: `With no model, only its gate was run: ${verdict.error}` };
  return endingOf(verdict);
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
