import type { Part, Status, TodoItem } from "../protocol/parts";
import { isAlive } from "./owner";
import type { Session } from "./session";

function settleItems(items: readonly TodoItem[], status: Status): TodoItem[] {
  return items.map((item) => ({
    ...item,
    status: item.status === "in_progress" ? status : item.status,
    ...(item.children && { children: settleItems(item.children, status) }),
  }));
}

function settled(part: Part, status: Status): Part | undefined {
  if (part.type === "tool" && (part.state === "pending" || part.state === "running")) {
    return { ...part, state: "error", result: { success: false, summary: "Stopped before it finished." } };
  }
  if (part.type === "goal" && part.status === "in_progress") return { ...part, status };
  if (part.type !== "todo") return undefined;
  const items = settleItems(part.items, status);
  return JSON.stringify(items) === JSON.stringify(part.items) ? undefined : { ...part, items };
}

/** Gives `status` to whatever a run left in progress, so that nothing spins once the run is over. */
export function settleParts(session: Session, runId: string, status: Status): void {
  for (const part of session.state.parts.values()) {
    const next = part.runId === runId ? settled(part, status) : undefined;
    if (next) session.emit({ type: "part", part: { ...next, updatedAt: Date.now() } });
  }
}

/** Ends a run whose process died before it could say so. */
export function endAbandonedRun(session: Session): void {
  const { running } = session.state;
  if (!running || isAlive(running)) return;
  settleParts(session, running.runId, "cancelled");
  session.emit({ type: "complete", runId: running.runId, cancelled: true });
  session.flush();
}
