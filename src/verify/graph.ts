import { Annotation, Command, END, interrupt, START, StateGraph } from "@langchain/langgraph";
import type { Approval, ApprovalRequest } from "../protocol/host";
import type { ModelMessage } from "../protocol/transcript";
import { graphConfig } from "../run/context";
import { changedFiles, hashFiles } from "./files/find";
import { outputFiles, runGate } from "./gate";
import type { Job } from "./job";
import { closeStage, forgetFailures, NO_PROGRESS, type Progress, recordCheck, stageIndex } from "./stages/progress";
import type { Stage } from "./stages/stage";
import { judgeStage, workOnStage } from "./work";

/** A stage that has passed its automatic checks, with its outputs as they were then. */
type Review = { stageId: string; question: string; outputs: Record<string, string> };

const FlowState = Annotation.Root({
  progress: Annotation<Progress>,
  /** The agent's conversation, which runs on from stage to stage. */
  history: Annotation<ModelMessage[]>,
  /** How often `work` has run, which keeps the keys of its Parts apart. */
  visits: Annotation<number>,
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
export async function runFlow(job: Job, onProgress: ProgressListener): Promise<FlowResult> {
  const { run } = job;
  const graph = buildGraph(job, onProgress).compile({ checkpointer: run.checkpointer });
  const config = graphConfig(run);

  const saved = await graph.getState(config);
  const earlier = (saved.values as Partial<State>).progress;
  if (!earlier) {
    await graph.invoke(
      { progress: NO_PROGRESS, history: [], visits: 0, review: null, rejection: null, stuck: null },
      config,
    );
  } else {
    // A flow that was interrupted has a next step. One that got stuck has ended, and starts again where it was.
    await graph.invoke(saved.next.length > 0 ? null : { progress: forgetFailures(earlier), stuck: null }, config);
  }

  for (;;) {
    const snapshot = await graph.getState(config);
    const { progress, stuck } = snapshot.values as State;
    const request = snapshot.tasks[0]?.interrupts[0]?.value as ApprovalRequest | undefined;
    if (!request) return stuck === null ? { progress } : { progress, stop: { status: "failed", reason: stuck } };

    onProgress(progress, true);
    const approval = await run.host.approve(request, run.signal);
    run.signal.throwIfAborted();
    if (approval.answer === "unanswered") {
      return { progress, stop: { status: "waiting", reason: `It waits for a person's approval: ${request.title}` } };
    }
    await graph.invoke(new Command({ resume: approval }), config);
  }
}

function buildGraph(job: Job, onProgress: ProgressListener) {
  const { run, flow } = job;
  const currentStage = ({ progress }: State): Stage | undefined => flow.stages[stageIndex(flow.stages, progress)];
  const hashOutputs = async (stage: Stage) => hashFiles(run.workspace, await outputFiles(job, stage.outputFiles));

  async function work(state: State): Promise<Partial<State>> {
    const stage = currentStage(state);
    if (!stage) return {};
    run.signal.throwIfAborted();
    onProgress(state.progress, false);

    const visit = { ...state, key: `stage.${state.visits}`, stage };
    const { ending, progress, history } = run.model
      ? await workOnStage(job, run.model, visit)
      : { ...state, ending: await judgeStage(job, visit) };
    const next = { progress, history, visits: state.visits + 1, rejection: null };
    switch (ending.kind) {
      case "passed":
        return { ...next, progress: closeStage(progress, stage, await hashOutputs(stage)) };
      case "review":
        return { ...next, review: { stageId: stage.id, question: ending.question, outputs: await hashOutputs(stage) } };
      case "stuck":
        return { ...next, stuck: ending.reason };
    }
  }

  async function review(state: State): Promise<Partial<State>> {
    const stage = currentStage(state);
    // The stage file may have been edited while the run waited.
    if (!stage || state.review?.stageId !== stage.id) return { review: null };
    const { question, outputs } = state.review;
    const files = Object.keys(outputs);
    const { answer, comment } = interrupt<ApprovalRequest, Approval>({
      kind: "review",
      title: question,
      detail: [`${flow.mission}: ${stage.desc}`, ...(files.length > 0 ? ["To review:", ...files] : [])].join("\n"),
    });

    if (answer === "approved") {
      // The reviewer may have edited the outputs, and an approval does not stand in for the automatic checks.
      const edited = run.resumed || (await changedFiles(run.workspace, outputs)).length > 0;
      if (edited && !(await runGate(job, stage, undefined)).passed) return { review: null };
      return { review: null, progress: closeStage(state.progress, stage, await hashOutputs(stage)) };
    }
    const rejection = comment?.trim() || "(none)";
    const progress = recordCheck(state.progress, false);
    const givesUp = !run.model || progress.failedChecks >= run.settings.verify.maxFailedChecks;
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
