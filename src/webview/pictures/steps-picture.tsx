import type { PartOf, TodoItem } from "../../protocol/parts";
import { todoProgress } from "../../protocol/todos";
import { Fold } from "../controls";
import { TodoList } from "../parts/todo-list";
import { SupervisorGraph } from "./supervisor-graph";

/** A todo list in the best form that its view allows. */
export function Steps({ part: { items, view } }: { part: PartOf<"todo"> }) {
  if (view?.kind === "graph") return <SupervisorGraph items={items} view={view} />;
  return <TodoList items={items} verdicts={view?.kind === "stages" ? view.verdicts : []} />;
}

function failures(items: readonly TodoItem[]): number {
  return items.reduce((sum, { status, children }) => sum + (children ? failures(children) : +(status === "failed")), 0);
}

/** The graph or the stages of a run, under a heading that folds them. */
export function StepsPicture({ part }: { part: PartOf<"todo"> }) {
  const { items, view } = part;
  const { done, total, current } = todoProgress(items);
  const failed = failures(items);
  const [title, summary] =
    view?.kind === "stages"
      ? [view.title, failed > 0 ? `${failed} failed` : `${done} of ${total}`]
      : ["Supervisor", current?.content];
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
