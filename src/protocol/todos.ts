import type { TodoItem } from "./parts";

/** Ends the id of the notice that a run waits its turn. Its next Part shows that the wait is over. */
export const QUEUED_KEY = "queued";

export interface TodoProgress {
  done: number;
  total: number;
  /** The step that is being worked on or waited for. */
  current: TodoItem | undefined;
}

function leaves(items: readonly TodoItem[]): TodoItem[] {
  return items.flatMap((item) => (item.children?.length ? leaves(item.children) : [item]));
}

/** Counts the leaves of a todo list: an item with children is only their heading. */
export function todoProgress(items: readonly TodoItem[]): TodoProgress {
  const steps = leaves(items);
  return {
    done: steps.filter(({ status }) => ["completed", "skipped", "failed", "cancelled"].includes(status)).length,
    total: steps.length,
    current: steps.find(({ status }) => status === "in_progress" || status === "waiting"),
  };
}
