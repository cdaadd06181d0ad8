import type { ErrorAction } from "./errors";
import type { Decision, FixStatus, Part, PartOf, Status } from "./parts";

/** How the page and the Tasks tree show each status: a codicon, and the words for a screen reader. */
export const STATUS_LOOKS: Record<Status, { icon: string; label: string }> = {
  pending: { icon: "circle-large-outline", label: "to do" },
  in_progress: { icon: "loading", label: "in progress" },
  completed: { icon: "pass", label: "done" },
  cancelled: { icon: "circle-slash", label: "stopped" },
  failed: { icon: "error", label: "failed" },
  skipped: { icon: "dash", label: "skipped" },
  waiting: { icon: "debug-pause", label: "waiting" },
};

/** The titles of the commands that an error can offer. */
export const ACTION_TITLES: Record<ErrorAction, string> = { doctor: "Check Toolchain", selectModel: "Select Model" };

/** Whether a Part lists the steps of a whole run. A list nested under another Part belongs to that step alone. */
export function isRunTodo(part: Part): part is PartOf<"todo"> {
  return part.type === "todo" && part.parentId === undefined;
}

/** The lines that the hunks of a unified diff add and remove, as `+2 −1`. */
export function diffStat(diff: string): string {
  const count = (mark: string) => diff.split("\n").filter((line) => line.startsWith(mark)).length;
  return `+${count("+")} −${count("-")}`;
}

export const FIX_TITLES: Record<FixStatus, string> = { fixed: "Fixed", not_fixed: "Not fixed", unproven: "Not proven" };

export const DECISION_LABELS: Record<Decision, string> = {
  waiting: "Waiting for you",
  approved: "Accepted",
  rejected: "Rejected",
  unanswered: "Not answered",
  failed: "Not applied",
  undone: "Undone",
};

/** A person's judgement of a stage is an approval, where that of an edit is an acceptance. */
export const REVIEW_LABELS: Record<Decision, string> = { ...DECISION_LABELS, approved: "Approved" };

/** Spells out the characters that would hide or reorder text, which whoever approves it must see. */
export function visible(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]|\p{Cf}/gu, (each) => `‹U+${each.codePointAt(0)?.toString(16).toUpperCase()}›`);
}
