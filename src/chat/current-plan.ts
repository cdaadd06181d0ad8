import type { TodoItem } from "../protocol/parts";
import type { Session } from "../session/session";

function todoLines(items: readonly TodoItem[], indent = ""): string[] {
  return items.flatMap((item) => [
    `${indent}- [${item.status}] ${item.content}`,
    ...todoLines(item.children ?? [], `${indent}  `),
  ]);
}

/** The session's latest goal and todos, which compaction keeps word for word. A nested run's are not the chat's. */
export function currentPlan(session: Session): string {
  const parts = [...session.state.parts.values()].filter(({ parentId }) => parentId === undefined);
  const goal = parts.findLast((part) => part.type === "goal");
  const todo = parts.findLast((part) => part.type === "todo");
  return [
    ...(goal ? [`Goal [${goal.status}]: ${goal.title}`, goal.description] : []),
    ...(todo ? ["Todos:", ...todoLines(todo.items)] : []),
  ].join("\n");
}
