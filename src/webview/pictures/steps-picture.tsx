import type { PartOf, Status, TodoItem } from "../../protocol/parts";
import { todoProgress } from "../../protocol/todos";
import { Fold } from "../controls";
import { TodoList } from "../parts/todo-list";
import { SupervisorGraph } from "./supervisor-graph";

/** A todo list in the best form that its view allows. */
export function Steps({ part: { items, view } }: { part: PartOf<"todo"> }) {
  if (view?.kind === "graph") return <SupervisorGraph items={items} view={view} />;
  return <TodoList items={items} verdicts={view?.kind === "stages" ? view.verdicts : []} />;
}

function count(items: readonly TodoItem[], wanted: Status): number {
  return items.reduce(
    (sum, { status, children }) => sum + (children ? count(children, wanted) : +(status === wanted)),
    0,
  );
}

/** A step that was skipped proved nothing, so it is in neither figure. */
function tally(items: readonly TodoItem[]): string {
  const failed = count(items, "failed");
  const run = todoProgress(items).total - count(items, "skipped");
  return failed > 0 ? `${failed} failed` : `${count(items, "completed")} of ${run}`;
}

/** The graph or the stages of a run, under a heading that folds them. */
export function StepsPicture({ part }: { part: PartOf<"todo"> }) {
  const { items, view } = part;
  const [title, summary] =
    view?.kind === "stages" ? [view.title, tally(items)] : ["Supervisor", todoProgress(items).current?.content];
  const heading = (
    <>
      <span class="caption">{title}</span>
      <span class="brief quiet">{summary}</span>
    </>
  );
  return (
    <div class="picture">
      <Fold heading={heading} openByDefault>
        <Steps part={part} />
      </Fold>
    </div>
  );
}
