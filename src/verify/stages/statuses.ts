import type { Status, TodoItem } from "../../protocol/parts";
import type { FlatStages } from "./flatten";
import { type Progress, stageIndex } from "./progress";
import type { Outline, Stage } from "./stage";

/** The status of each stage, where the current one has `current`. */
export function stageStatuses(stages: readonly Stage[], progress: Progress, current: Status): Status[] {
  const index = stageIndex(stages, progress);
  return stages.map((stage, position) => {
    if (progress.closed.includes(stage.id)) return "completed";
    if (stage.skip) return "skipped";
    return position === index ? current : "pending";
  });
}

/** The stages as a nested todo list. */
export function stageTodos({ stages, outline }: FlatStages, progress: Progress, current: Status): TodoItem[] {
  const statuses = stageStatuses(stages, progress, current);

  const toItem = ({ id, title, index, children }: Outline): TodoItem => {
    const own = index === undefined ? undefined : statuses[index];
    if (children.length === 0) return { id, content: title, status: own ?? "pending" };
    // Progress counts leaves, so a parent's own gate is shown as its last child.
    const gate = own ? [{ id: `${id}/`, content: `Check: ${title}`, status: own }] : [];
    const items = [...children.map(toItem), ...gate];
    return { id, content: title, status: groupStatus(items.map((item) => item.status)), children: items };
  };
  return outline.map(toItem);
}

function groupStatus(statuses: Status[]): Status {
  const running = statuses.filter((status) => status !== "skipped");
  const active = running.find((status) => status !== "completed" && status !== "pending");
  if (active) return active;
  if (running.length === 0) return "skipped";
  if (running.every((status) => status === "completed")) return "completed";
  return running.includes("completed") ? "in_progress" : "pending";
}
