import type { TodoItem } from "../../protocol/parts";
import { StatusIcon } from "../controls";

export function TodoList({ items }: { items: readonly TodoItem[] }) {
  return (
    <ul class="todos">
      {items.map(({ id, content, status, children }) => (
        <li key={id}>
          <StatusIcon status={status} />
          <div>
            {content}
            {children && <TodoList items={children} />}
          </div>
        </li>
      ))}
    </ul>
  );
}
