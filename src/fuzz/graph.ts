import { END, START, StateGraph } from "@langchain/langgraph";
import { isUserError, messageOf } from "../protocol/errors";
import { graphConfig } from "../run/context";
import type { Job } from "./job";
import { build } from "./nodes/build";
import { contextAnalyzer } from "./nodes/context-analyzer";
import { coverageAnalyzer } from "./nodes/coverage-analyzer";
import { crashAnalyzer } from "./nodes/crash-analyzer";
import { enhancer } from "./nodes/enhancer";
import { execution } from "./nodes/execution";
import { functionAnalyzer } from "./nodes/function-analyzer";
import { prototyper } from "./nodes/prototyper";
import { showSteps } from "./progress";
import { FuzzAnnotation, type FuzzState, initialState, NODES, type NodeName, type Update } from "./state";
import { supervise } from "./supervisor";

const WORK: Record<NodeName, (job: Job, state: FuzzState) => Promise<Update>> = {
  function_analyzer: functionAnalyzer,
  prototyper,
  build,
  execution,
  enhancer,
  crash_analyzer: crashAnalyzer,
  context_analyzer: contextAnalyzer,
  coverage_analyzer: coverageAnalyzer,
};

function supervisor(job: Job, state: FuzzState): Update {
  const supervisorCalls = state.supervisorCalls + 1;
  const decision = supervise({ ...state, supervisorCalls }, job.limits);
  if ("end" in decision) return { supervisorCalls, next: undefined, end: decision.end };
  return { supervisorCalls, next: decision.next, closing: decision.closing };
}

async function visit(job: Job, node: NodeName, state: FuzzState): Promise<Update> {
  job.run.signal.throwIfAborted();
  showSteps(job, state, node);
  const path = [...state.path, node];
  try {
    return { ...(await WORK[node](job, state)), path };
  } catch (error) {
    job.run.signal.throwIfAborted();
    // Trying again does not mend a refused key or a full disk.
    if (isUserError(error)) throw error;
    return { errors: [...state.errors, `${node}: ${messageOf(error)}`], path };
  }
}

/** Runs the graph to its end, from the last checkpoint if the run is a resumed one. */
export async function runGraph(job: Job, start = initialState(job.limits.time)): Promise<FuzzState> {
  const { run } = job;
  const nodes = NODES.map((node): [NodeName, (state: FuzzState) => Promise<Update>] => [
    node,
    (state) => visit(job, node, state),
  ]);
  const graph = new StateGraph(FuzzAnnotation)
    .addNode("supervisor", (state) => supervisor(job, state))
    .addNode(nodes)
    .addEdge(START, "supervisor")
    .addConditionalEdges("supervisor", (state) => state.next ?? END, [...NODES, END]);
  for (const node of NODES) graph.addEdge(node, "supervisor");

  const config = graphConfig(run);
  const saved = run.resumed && (await run.checkpointer.getTuple(config));
  return graph.compile({ checkpointer: run.checkpointer }).invoke(saved ? null : start, config);
}
