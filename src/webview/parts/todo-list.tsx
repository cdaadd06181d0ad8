import type { TodoItem } from "../../protocol/parts";
import type { StageVerdict } from "../../protocol/pictures";
import { StatusIcon } from "../controls";

export function TodoList({ items, verdicts }: { items: readonly TodoItem[]; verdicts: readonly StageVerdict[] }) {
  return (
    <ul class="todos">
      {items.map(({ id, content, status, children }) => {
        const verdict = verdicts.find((each) => each.id === id);
        const isCurrent = !children && (status === "in_progress" || status === "waiting");
        return (
          <li key={id} class={status} aria-current={isCurrent ? "step" : undefined}>
            <StatusIcon status={status} />
            <div>
              <span>{content}</span>
              {verdict && (
                <p class={verdict.passed ? "gate" : "gate refused"}>
                  {!verdict.passed && status !== "failed" && <strong>Refused: </strong>}
                  {verdict.text}
                </p>
              )}
              {children && <TodoList items={children} verdicts={verdicts} />}
            </div>
          </li>
        );
      })}
    </ul>
  );
}
