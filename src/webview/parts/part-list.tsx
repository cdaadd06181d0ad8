import { memo } from "preact/compat";
import type { Part, PartOf } from "../../protocol/parts";
import { isRunTodo } from "../../protocol/presentation";
import { store, useTopic } from "../connection";
import { StatusIcon } from "../controls";
import { Markdown } from "../markdown/markdown";
import { ReasoningPart } from "./reasoning-part";
import { TextPart } from "./text-part";
import { TodoList } from "./todo-list";
import { ToolPart } from "./tool-part";

function GoalPart({ part }: { part: PartOf<"goal"> }) {
  return (
    <div class="goal">
      <h2>
        <StatusIcon status={part.status} />
        {part.title}
      </h2>
      {part.description && <Markdown text={part.description} />}
    </div>
  );
}

function ProgressPart({ part: { message, current, total } }: { part: PartOf<"progress"> }) {
  return (
    <label class="progress">
      {message}
      <progress value={current} max={Math.max(total, current)} />
    </label>
  );
}

function PartContent({ part }: { part: Part }) {
  switch (part.type) {
    case "text":
      return <TextPart part={part} />;
    case "reasoning":
      return <ReasoningPart part={part} />;
    case "tool":
      return <ToolPart part={part} />;
    case "goal":
      return <GoalPart part={part} />;
    case "progress":
      return <ProgressPart part={part} />;
    case "todo":
      return <TodoList items={part.items} />;
    default:
      return part satisfies never;
  }
}

const PartView = memo(({ id }: { id: string }) => {
  useTopic(`part:${id}`);
  const part = store.state.parts.get(id);
  // The run's own steps are in the task bar.
  if (!part || isRunTodo(part)) return null;
  return (
    <div class="part" data-type={part.type}>
      <PartContent part={part} />
      <PartList parentId={id} />
    </div>
  );
});

/** The Parts under one parent. Each follows its own changes, and the list follows only arrivals. */
export const PartList = memo(({ parentId }: { parentId: string }) => {
  useTopic(`children:${parentId}`);
  const ids = store.childrenOf(parentId);
  if (ids.length === 0) return null;
  return (
    <div class="parts">
      {ids.map((id) => (
        <PartView key={id} id={id} />
      ))}
    </div>
  );
});
