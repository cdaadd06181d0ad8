import type { ErrorAction } from "./errors";
import type { Part, PartOf, Status } from "./parts";

/** How the page and the Tasks tree show each status: a codicon, and the words for a screen reader. */
export const STATUS_LOOKS: Record<Status, { icon: string; label: string }> = {
  pending: { icon: "circle-large-outline", label: "to do" },
  in_progress: { icon: "loading", label: "in progress" },
  completed: { icon: "pass", label: "done" },
  cancelled: { icon: "circle-slash", label: "stopped" },
  failed: { icon: "error", label: "failed" },
  skipped: { icon: "debug-step-over", label: "skipped" },
  waiting: { icon: "debug-pause", label: "waiting" },
};

/** The titles of the commands that an error can offer. */
export const ACTION_TITLES: Record<ErrorAction, string> = { doctor: "Check Toolchain", selectModel: "Select Model" };

/** Whether a Part lists the steps of a whole run. A list nested under another Part belongs to that step alone. */
export function isRunTodo(part: Part): part is PartOf<"todo"> {
  return part.type === "todo" && part.parentId === undefined;
}
