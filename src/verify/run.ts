import { isUserError, type UserError } from "../protocol/errors";
import { escapeMarkdown, inlineCode } from "../protocol/markdown";
import type { Status } from "../protocol/parts";
import type { ModelConfig } from "../protocol/settings";
import type { VerifyReport, VerifyRequest } from "../protocol/verify";
import type { RunContext } from "../run/context";
import type { Workspace } from "../workspace/workspace";
import { usesChecker } from "./checkers/checker";
import { mutationChecker } from "./checkers/mutation";
import { saveVerification } from "./editor/last-result";
import { bugsFile } from "./evidence/bugs";
import { gatherFinalEvidence } from "./evidence/final";
import { isFile } from "./files/find";
import { type FlowResult, runFlow } from "./graph";
import type { Job } from "./job";
import { prepareJob } from "./prepare";
import { type Conclusion, conclude, type Work } from "./report/conclusion";
import { pageOf } from "./report/names";
import { summarise } from "./report/summary";
import { writeReport } from "./report/write";
import { followLocations } from "./rerun/bug-locations";
import { rememberFlow } from "./rerun/closed-stages";
import { updateBugRecords } from "./rerun/fixed-bugs";
import { retireReportsAbout, retireStaleReports } from "./rerun/stale-reports";
import { StageBoard } from "./stages/board";
import { stageIndex } from "./stages/progress";
import { loadStageFile, modelOf } from "./stages/stage-file";
import { runStructural } from "./structural/run";
import { builtInWorker, type Worker } from "./work";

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
 * `outside` does the work of the stages in place of the run's model.
 */
export async function runVerify(run: RunContext, request: VerifyRequest, outside?: Worker): Promise<VerifyReport> {
  const own = request.config === undefined ? undefined : await loadStageFile(run.workspace, request.config);
  let job = await prepareJob(run, request, own, outside && "outside").catch(async (error: unknown) => {
    if (isUserError(error)) await retireReportsAbout(run, request).catch(() => undefined);
    throw error;
  });
  const hasOwnStages = own?.stages !== undefined;
  const hasFlow = job.agent !== "none" || hasOwnStages;
  await retireStaleReports(job, job.design.outDir);

  showGoal(job, "in_progress");
  // The bug records of an earlier run need no model to be proved again.
  const hasRecords = isFile(run.workspace, bugsFile(job));
  if (job.agent === "none" || !hasOwnStages) {
    job = { ...job, structural: await runStructural(run, job.design, { existingTests: !hasFlow && !hasRecords }) };
  }
  if (hasRecords) await updateBugRecords(job);
  const { flow, error } = hasFlow ? await runStages(job, outside ?? builtInWorker) : {};
  // Tests of a design that has changed under them prove nothing about either version.
  const judgesTests = (hasFlow || hasRecords) && (await job.seal.broken()).length === 0;
  const evidence = judgesTests ? await gatherFinalEvidence(job, !error && reachedMutationGate(job, flow)) : undefined;
  if (evidence?.bugs.length) await followLocations(job);
  const work = { job, flow, evidence, tampered: await job.seal.broken() };

  const conclusion = conclude(work);
  // A lost model is the news, unless a bug was proved before it went.
  if (error && conclusion.outcome !== "bug") throw error;
  const report = await writeReport(work, conclusion);
  await saveVerification(work, conclusion, request);
  showConclusion(work, conclusion, report);

  const { outcome, scope, stages, tests, lines, mutation, findings, doubts } = conclusion;
  return {
    outcome,
    ...(doubts.length > 0 && { reason: doubts.join("\n") }),
    scope,
    stages,
    tests,
    ...(lines && { coverage: { lines } }),
    ...(mutation && { mutation }),
    findings,
    ...(job.waivers.length > 0 && { waivers: job.waivers.map(({ lines: _, ...waiver }) => waiver) }),
    report,
    page: pageOf(report),
    resumable: work.flow?.stop !== undefined,
  };
}

function reachedMutationGate({ run, design, flow: { stages } }: Job, flow: FlowResult | undefined): boolean {
  if (!flow || run.settings.verify.mutationGate === 0 || design.simulator === "icarus") return false;
  return stages.slice(0, stageIndex(stages, flow.progress) + 1).some((stage) => usesChecker(stage, mutationChecker));
}

/** Runs the flow and shows its progress. An error that ends it is returned, so that its work so far is still judged. */
async function runStages(job: Job, worker: Worker): Promise<{ flow: FlowResult; error?: UserError }> {
  const board = new StageBoard(job.run.stream, job.flow);
  try {
    const flow = await runFlow({ ...job, board }, worker, (progress, waiting) =>
      board.show(progress, waiting ? "waiting" : "in_progress"),
    );
    board.show(flow.progress, flow.stop?.status ?? "pending");
    if (!flow.stop && job.agent !== "none") await rememberFlow(job);
    return { flow };
  } catch (error) {
    if (!isUserError(error)) throw error;
    board.show(board.progress, "failed");
    return { flow: { progress: board.progress, stop: { status: "failed", reason: error.message } }, error };
  }
}

function showGoal({ run, agent, flow, design, specification }: Job, status: Status): void {
  const description =
    agent !== "none" ? `${design.file} against ${specification.label}` : `${design.file}, with no model`;
  run.stream.put("goal", { type: "goal", title: flow.mission, description, status });
}

function showConclusion({ job, flow }: Work, conclusion: Conclusion, report: string): void {
  const { run, design } = job;
  showGoal(job, flow?.stop?.status ?? "completed");
  const next = flow?.stop ? " Resume goes on from that stage." : "";
  const notes = [...design.notes, ...(job.structural?.notes ?? [])].map((note) => `- ${escapeMarkdown(note)}`);
  if (notes.length > 0) run.stream.put("notes", { type: "text", text: notes.join("\n"), view: { kind: "notice" } });
  // A resumed run concludes again, below its earlier conclusion.
  run.stream.say(
    `${summarise(design.top, conclusion)}\n\nThe report is ${inlineCode(report)}, and its page ${inlineCode(pageOf(report))}.${next}`,
    {
      kind: "outcome",
      outcome: conclusion.outcome,
    },
  );
}
