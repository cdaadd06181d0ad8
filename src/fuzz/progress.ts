import type { Status, TodoItem } from "../protocol/parts";
import type { Job } from "./job";
import type { FuzzState, NodeName } from "./state";

/** `label` is what fits in the picture of the graph. */
const STEPS: Record<NodeName, { title: string; label: string }> = {
  function_analyzer: { title: "Analyse the function", label: "Analyse" },
  prototyper: { title: "Write a harness", label: "Harness" },
  build: { title: "Build", label: "Build" },
  execution: { title: "Fuzz", label: "Fuzz" },
  crash_analyzer: { title: "Analyse the crash", label: "Triage" },
  context_analyzer: { title: "Check that callers can reach it", label: "Callers" },
  coverage_analyzer: { title: "Analyse coverage", label: "Coverage" },
  enhancer: { title: "Improve the harness", label: "Improve" },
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
  const ids = Object.keys(STEPS) as NodeName[];
  const items = ids.map((id): TodoItem => ({ id, content: STEPS[id].title, status: statusOf(id) }));
  const visited = [...state.path, current];
  const nodes = ids.map((id) => ({ id, label: STEPS[id].label, visits: visited.filter((node) => node === id).length }));
  run.stream.put("steps", { type: "todo", items, view: { kind: "graph", nodes } });
}
