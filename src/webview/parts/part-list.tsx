import { memo } from "preact/compat";
import { useLayoutEffect, useState } from "preact/hooks";
import type { Part, PartOf } from "../../protocol/parts";
import { isRunTodo } from "../../protocol/presentation";
import { store, useTopic } from "../connection";
import { Fold, StatusIcon } from "../controls";
import { Markdown } from "../markdown/markdown";
import { goalOfLog } from "../outline";
import { Steps, StepsPicture } from "../pictures/steps-picture";
import { ReasoningPart } from "./reasoning-part";
import { TextPart } from "./text-part";
import { ToolPart } from "./tool-part";

const BLOCK_LENGTH = 50;
const BLOCKS_AT_ONCE = 4;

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
      return part.view ? <StepsPicture part={part} /> : <Steps part={part} />;
    default:
      return part satisfies never;
  }
}

function classOf(part: Part | undefined): string {
  return part && !part.parentId && store.replacedRuns.has(part.runId) ? "part replaced" : "part";
}

/** What a finished run did on the way to its outcome. */
function StepLog({ id, goalId }: { id: string; goalId: string }) {
  useTopic(`part:${goalId}`);
  return (
    <div class={`${classOf(store.state.parts.get(goalId))} picture step-log`}>
      <Fold heading={<span class="brief caption">Steps</span>}>
        <PartList parentId={id} />
      </Fold>
    </div>
  );
}

const PartView = memo(({ id }: { id: string }) => {
  useTopic(`part:${id}`);
  const part = store.state.parts.get(id);
  // The run's own steps are in the task bar, unless they make a picture.
  if (!part || (isRunTodo(part) && !part.view)) return null;
  return (
    <div class={classOf(part)} data-type={part.type}>
      <PartContent part={part} />
      <PartList parentId={id} />
    </div>
  );
});

/** A stretch of one parent's Parts. A full one is rendered again only when Parts have moved, as `revision` tells. */
const Block = memo(({ parentId, start, end }: { parentId: string; start: number; end: number; revision: number }) => (
  <div class="block">
    {store
      .childrenOf(parentId)
      .slice(start, end)
      .map((id) => {
        const goalId = store.state.parts.has(id) ? undefined : goalOfLog(id);
        return goalId ? <StepLog key={id} id={id} goalId={goalId} /> : <PartView key={id} id={id} />;
      })}
  </div>
));

/**
 * The Parts under one parent. Each follows its own changes, and the list follows only arrivals. A long list opens
 * with its end alone.
 */
export const PartList = memo(({ parentId }: { parentId: string }) => {
  useTopic(`children:${parentId}`);
  const { length } = store.childrenOf(parentId);
  const blocks = Math.ceil(length / BLOCK_LENGTH);
  const latest = Math.max(0, blocks - BLOCKS_AT_ONCE);
  const [chosen, setFirst] = useState(latest);
  // A list grows shorter when a run's steps go into its log.
  const first = Math.min(chosen, latest);
  useLayoutEffect(() => {
    // Whatever is on the page costs a little in every frame, so what the reader has left far behind is folded again.
    if (store.following && blocks - first > 2 * BLOCKS_AT_ONCE) setFirst(latest);
    else if (chosen > first) setFirst(first);
  }, [length]);
  if (length === 0) return null;
  const starts = Array.from({ length: blocks - first }, (_, index) => (first + index) * BLOCK_LENGTH);
  return (
    <div class="parts">
      {first > 0 && (
        <button type="button" class="link earlier" onClick={() => setFirst(Math.max(0, first - BLOCKS_AT_ONCE))}>
          {`Show earlier (${(first * BLOCK_LENGTH).toLocaleString()} more)`}
        </button>
      )}
      {starts.map((start) => (
        <Block
          key={start}
          parentId={parentId}
          start={start}
          end={Math.min(length, start + BLOCK_LENGTH)}
          revision={store.outline.revision}
        />
      ))}
    </div>
  );
});
