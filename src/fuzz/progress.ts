import type { Status, TodoItem } from "../protocol/parts";
import type { Job } from "./job";
import type { FuzzState, NodeName } from "./state";

const STEP_TITLES: Record<NodeName, string> = {
  function_analyzer: "Analyse the function",
  prototyper: "Write a harness",
  build: "Build",
  execution: "Fuzz",
  crash_analyzer: "Analyse the crash",
  context_analyzer: "Check that callers can reach it",
  coverage_analyzer: "Analyse coverage",
  enhancer: "Improve the harness",
};

export function showGoal({ run, subject, limits }: Job, status: Status): void {
  const { target } = subject;
  const means = run.model ? `with ${run.model.id}` : "by rule";
  run.stream.put("goal", {
    type: "goal",
    title: `Fuzz ${target.function}`,
    description: `${target.file}:${target.line}, for up to ${limits.time} s, ${means}`,
    status,
  });
}

/** Shows the nodes as a todo list. Without `current` the run is over, and the nodes that it never needed are skipped. */
export function showSteps({ run }: Job, state: FuzzState, current?: NodeName): void {
  const failed: Partial<Record<NodeName, boolean>> = {
    build: state.built?.ok === false,
    execution: state.run?.status === "failed",
  };
  const statusOf = (node: NodeName): Status => {
    if (node === current) return "in_progress";
    if (state.path.includes(node)) return failed[node] ? "failed" : "completed";
    return current ? "pending" : "skipped";
  };
  const items = Object.entries(STEP_TITLES).map(
    ([node, content]): TodoItem => ({ id: node, content, status: statusOf(node as NodeName) }),
  );
  run.stream.put("steps", { type: "todo", items });
}
