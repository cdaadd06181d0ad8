import { Annotation, Command, END, interrupt, START, StateGraph } from "@langchain/langgraph";
import { loadPrompt } from "../agent/prompts";
import type { Approval, ApprovalRequest } from "../protocol/host";
import type { ModelMessage } from "../protocol/transcript";
import { graphConfig } from "../run/context";
import { hashOf } from "../workspace/hash";
import type { Proposal } from "./checkers/checker";
import { createEvidence } from "./evidence/evidence";
import { changedFiles, hashFiles } from "./files/find";
import { outputFiles, runGate } from "./gate";
import type { Job } from "./job";
import { closedEarlier, rememberStage } from "./rerun/closed-stages";
import { checkFirst, recheckStage } from "./rerun/recheck";
import { askForReview } from "./review-card";
import { closeStage, forgetFailures, NO_PROGRESS, type Progress, recordCheck, stageIndex } from "./stages/progress";
import type { Stage } from "./stages/stage";
import { grantWaivers } from "./waivers/grant";
import type { Visit, VisitResult, Worker } from "./work";

/** A stage that has passed its automatic checks, with its outputs as they were then. */
type Review = { stageId: string; question: string; outputs: Record<string, string>; proposal?: Proposal | undefined };

const FlowState = Annotation.Root({
  progress: Annotation<Progress>,
  /** The agent's conversation, which runs on from stage to stage. */
  history: Annotation<ModelMessage[]>,
  /** How often `work` has run, which keeps the keys of its Parts apart. */
  visits: Annotation<number>,
  /** What the closed stages were judged against. Absent in a checkpoint of the first release. */
  basis: Annotation<string | undefined>,
  review: Annotation<Review | null>,
  rejection: Annotation<string | null>,
  /** Why the flow stopped short. */
  stuck: Annotation<string | null>,
});
type State = typeof FlowState.State;

/** `stop` is absent if every stage is closed. */
export type FlowResult = { progress: Progress; stop?: { status: "failed" | "waiting"; reason: string } };

/** Told of the progress as each step begins, and whether that step is a wait for the user. */
export type ProgressListener = (progress: Progress, waiting: boolean) => void;

/** Runs the stages, from the run's checkpoint if it has one. Each stage is one step, so each change of stage is saved. */
export async function runFlow(job: Job, worker: Worker, onProgress: ProgressListener): Promise<FlowResult> {
  const { run } = job;
  const graph = buildGraph(job, worker, onProgress).compile({ checkpointer: run.checkpointer });
  const config = graphConfig(run);

  const saved = await graph.getState(config);
  const basis = hashOf(JSON.stringify([job.subject, job.waivers]));
  const { progress: earlier, basis: before = basis, history = [], visits = 0 } = saved.values as Partial<State>;
  // Stages that closed before the design, the specification or the waivers changed are judged again.
  if (!earlier || before !== basis) {
    await graph.invoke(
      { progress: NO_PROGRESS, history, visits, basis, review: null, rejection: null, stuck: null },
      config,
    );
  } else {
    // A flow that was interrupted has a next step. One that got stuck has ended, and starts again where it was.
    await graph.invoke(saved.next.length > 0 ? null : { progress: forgetFailures(earlier), stuck: null }, config);
  }

  for (;;) {
    const snapshot = await graph.getState(config);
    const { progress, stuck, review, visits } = snapshot.values as State;
    const request = snapshot.tasks[0]?.interrupts[0]?.value as ApprovalRequest | undefined;
    if (!request) return stuck === null ? { progress } : { progress, stop: { status: "failed", reason: stuck } };

    onProgress(progress, true);
    const approval = await askForReview(run, `review.${visits}`, request, {
      stage: job.flow.stages.find(({ id }) => id === review?.stageId)?.desc ?? "",
      files: Object.keys(review?.outputs ?? {}),
      proposal: review?.proposal?.detail,
    });
    run.signal.throwIfAborted();
    if (approval.answer === "unanswered") {
      return { progress, stop: { status: "waiting", reason: `It waits for a person's approval: ${request.title}` } };
    }
    await graph.invoke(new Command({ resume: approval }), config);
  }
}

function buildGraph(job: Job, worker: Worker, onProgress: ProgressListener) {
  const { run, flow } = job;
  const currentStage = ({ progress }: State): Stage | undefined => flow.stages[stageIndex(flow.stages, progress)];
  const hashOutputs = async (stage: Stage) => hashFiles(run.workspace, await outputFiles(job, stage.outputFiles));

  // Gates that follow one another with nobody at work between them judge the same files, so they share their runs.
  let untouched = createEvidence(job);

  async function close(progress: Progress, stage: Stage, outputs?: Record<string, string>): Promise<Progress> {
    const hashes = outputs ?? (await hashOutputs(stage));
    if (job.agent !== "none") await rememberStage(job, stage, hashes);
    return closeStage(progress, stage, hashes);
  }

  /** Leaves the worker alone where an earlier run's work still stands. `outputs` are then as that run wrote them. */
  async function visitStage(visit: Visit): Promise<VisitResult & { outputs?: Record<string, string> }> {
    const hasNews = visit.news.length > 0;
    const earlier = job.agent === "none" || hasNews ? undefined : closedEarlier(job, visit.stage);
    // An outside agent's call would have to wait for this gate too, and could not cancel it.
    const checksFirst = visit.stage.checkFirst && job.agent === "model" && !hasNews;
    const recheck = earlier
      ? await recheckStage(job, visit, earlier, untouched)
      : checksFirst && (await checkFirst(job, visit, untouched));
    if (recheck && "ending" in recheck) return { ...visit, ...recheck, outputs: earlier?.outputs };
    untouched = createEvidence(job);
    return worker(job, recheck ? { ...visit, news: [recheck.news] } : visit);
  }

  async function work(state: State): Promise<Partial<State>> {
    const stage = currentStage(state);
    if (!stage) return {};
    run.signal.throwIfAborted();
    onProgress(state.progress, false);

    const news = state.rejection === null ? [] : [loadPrompt("verify/rejected", { comment: state.rejection })];
    const { ending, progress, history, outputs } = await visitStage({
      ...state,
      key: `stage.${state.visits}`,
      stage,
      news,
    });
    const next = { progress, history, visits: state.visits + 1, rejection: null };
    switch (ending.kind) {
      case "passed":
        return { ...next, progress: await close(progress, stage, outputs) };
      case "review": {
        const { question, proposal } = ending;
        return { ...next, review: { stageId: stage.id, question, proposal, outputs: await hashOutputs(stage) } };
      }
      case "stuck":
        return { ...next, stuck: ending.reason };
    }
  }

  async function review(state: State): Promise<Partial<State>> {
    const stage = currentStage(state);
    // The stage file may have been edited while the run waited.
    if (!stage || state.review?.stageId !== stage.id) return { review: null };
    const { question, outputs, proposal } = state.review;
    const files = Object.keys(outputs);
    const { answer, comment } = interrupt<ApprovalRequest, Approval>({
      kind: "review",
      title: question,
      detail: [
        `${flow.mission}: ${stage.desc}`,
        ...(files.length > 0 ? ["To review:", ...files] : []),
        ...(proposal ? ["", proposal.detail] : []),
      ].join("\n"),
    });

    untouched = createEvidence(job);
    if (answer === "approved") {
      if (proposal) await grantWaivers(job, proposal.waivers);
      // The reviewer may have edited the outputs, and an approval does not stand in for the automatic checks.
      const edited = run.resumed || (await changedFiles(run.workspace, outputs)).length > 0;
      if (edited && !(await runGate(job, stage, undefined)).passed) return { review: null };
      job.board?.record(stage.id, true, "Its checks pass, and it was approved.");
      return { review: null, progress: await close(state.progress, stage) };
    }
    const rejection = comment?.trim() || "(none)";
    job.board?.record(stage.id, false, comment?.trim() ? `It was rejected: ${comment}` : "It was rejected.");
    const progress = recordCheck(state.progress, false);
    const givesUp = job.agent === "none" || progress.failedChecks >= run.settings.verify.maxFailedChecks;
    return {
      review: null,
      progress,
      rejection,
      stuck: givesUp ? `It was rejected, with the comment: ${rejection}` : null,
    };
  }

  const route = (state: State) => {
    if (state.stuck !== null || !currentStage(state)) return END;
    return state.review ? "ask" : "work";
  };
  return new StateGraph(FlowState)
    .addNode("work", work)
    .addNode("ask", review)
    .addEdge(START, "work")
    .addConditionalEdges("work", route)
    .addConditionalEdges("ask", route);
}
