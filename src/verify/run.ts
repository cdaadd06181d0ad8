import { isUserError, type UserError } from "../protocol/errors";
import { escapeMarkdown, inlineCode } from "../protocol/markdown";
import type { Status } from "../protocol/parts";
import type { ModelConfig } from "../protocol/settings";
import type { VerifyReport, VerifyRequest } from "../protocol/verify";
import type { RunContext } from "../run/context";
import type { Workspace } from "../workspace/workspace";
import { bugsFile } from "./evidence/bugs";
import { gatherFinalEvidence } from "./evidence/final";
import { isFile } from "./files/find";
import { type FlowResult, runFlow } from "./graph";
import type { Job } from "./job";
import { prepareJob } from "./prepare";
import { type Conclusion, conclude, type Work } from "./report/conclusion";
import { renderReport } from "./report/markdown";
import { REPORT_NAMES } from "./report/names";
import { summarise } from "./report/summary";
import { NO_PROGRESS, type Progress } from "./stages/progress";
import { loadStageFile, modelOf } from "./stages/stage-file";
import { stageTodos } from "./stages/statuses";
import { runStructural } from "./structural/run";

/** What the request's stage file says of the model. It throws for a broken file, so that the user hears of it first. */
export async function stageFileModel(
  workspace: Workspace,
  request: VerifyRequest,
): Promise<Partial<ModelConfig> | undefined> {
  return request.config === undefined ? undefined : modelOf(await loadStageFile(workspace, request.config));
}

/**
 * Verifies a module. The built-in flow is the structural checks and then, with a model, the stages. A user's stage
 * list replaces both; with no model, the structural checks run and then as many of its gates as pass.
 */
export async function runVerify(run: RunContext, request: VerifyRequest): Promise<VerifyReport> {
  const own = request.config === undefined ? undefined : await loadStageFile(run.workspace, request.config);
  const hasOwnStages = own?.stages !== undefined;
  const hasFlow = run.model !== undefined || hasOwnStages;

  let job = await prepareJob(run, request, own);
  showGoal(job, "in_progress");
  // The bug records of an earlier run need no model to be proved again.
  const hasRecords = isFile(run.workspace, bugsFile(job));
  if (!run.model || !hasOwnStages) {
    job = { ...job, structural: await runStructural(run, job.design, { existingTests: !hasFlow && !hasRecords }) };
  }
  const { flow, error } = hasFlow ? await runStages(job) : {};
  // Tests of a design that has changed under them prove nothing about either version.
  const judgesTests = (hasFlow || hasRecords) && (await job.seal.broken()).length === 0;
  const work = { job, flow, evidence: judgesTests ? await gatherFinalEvidence(job) : undefined };

  const conclusion = conclude(work);
  const report = `${job.design.outDir}/${REPORT_NAMES[conclusion.scope]}`;
  // A lost model is the news, unless a bug was proved before it went.
  if (error && conclusion.outcome !== "bug") throw error;
  await job.files.write(report, await renderReport(work, conclusion));
  showConclusion(work, conclusion, report);

  const { outcome, scope, stages, tests, lines, findings, doubts } = conclusion;
  return {
    outcome,
    ...(doubts.length > 0 && { reason: doubts.join("\n") }),
    scope,
    stages,
    tests,
    ...(lines && { coverage: { lines } }),
    findings,
    report,
    resumable: work.flow?.stop !== undefined,
  };
}

/** Runs the flow and shows its progress. An error that ends it is returned, so that its work so far is still judged. */
async function runStages(job: Job): Promise<{ flow: FlowResult; error?: UserError }> {
  let latest = NO_PROGRESS;
  const show = (progress: Progress, current: Status) => {
    latest = progress;
    job.run.stream.put("stages", { type: "todo", items: stageTodos(job.flow, progress, current) });
  };

  try {
    const flow = await runFlow(job, (progress, waiting) => show(progress, waiting ? "waiting" : "in_progress"));
    show(flow.progress, flow.stop?.status ?? "pending");
    return { flow };
  } catch (error) {
    if (!isUserError(error)) throw error;
    show(latest, "failed");
    return { flow: { progress: latest, stop: { status: "failed", reason: error.message } }, error };
  }
}

function showGoal({ run, flow, design, specification }: Job, status: Status): void {
  const description = run.model ? `${design.file} against ${specification.label}` : `${design.file}, with no model`;
  run.stream.put("goal", { type: "goal", title: flow.mission, description, status });
}

function showConclusion({ job, flow }: Work, conclusion: Conclusion, report: string): void {
  const { run, design } = job;
  showGoal(job, flow?.stop?.status ?? "completed");
  const next = flow?.stop ? " Resume goes on from that stage." : "";
  const notes = [...design.notes, ...(job.structural?.notes ?? [])].map((note) => `- ${escapeMarkdown(note)}`);
  if (notes.length > 0) run.stream.put("notes", { type: "text", text: notes.join("\n"), view: { kind: "notice" } });
  // A resumed run concludes again, below its earlier conclusion.
  run.stream.say(`${summarise(design.top, conclusion)}\n\nThe report is ${inlineCode(report)}.${next}`, {
    kind: "outcome",
    outcome: conclusion.outcome,
  });
}
