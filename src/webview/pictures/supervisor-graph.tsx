import type { Status, TodoItem, ViewOf } from "../../protocol/parts";
import { STATUS_LOOKS } from "../../protocol/presentation";
import { Icon } from "../controls";

/** The supervisor sits in the middle of a drawing 100 wide, between two columns of nodes that are one unit high. */
function edgePath(index: number, rows: number): string {
  const [side, y, middle] = [index < rows ? 0 : 100, (index % rows) + 0.5, rows / 2];
  const bend = (side + 50) / 2;
  return `M50 ${middle}C${bend} ${middle} ${bend} ${y} ${side} ${y}`;
}

/** The nodes that the supervisor chooses between. The one at work is lit, and so is the edge to it. */
export function SupervisorGraph({ items, view }: { items: readonly TodoItem[]; view: ViewOf<"graph"> }) {
  const nodes = view.nodes.map((node) => {
    const item = items.find(({ id }) => id === node.id);
    const status: Status = item?.status ?? "pending";
    return { ...node, status, title: item?.content ?? node.label };
  });
  const rows = Math.ceil(nodes.length / 2);
  return (
    <div class="graph">
      <ul aria-label="The supervisor's nodes" style={{ gridTemplateRows: `repeat(${rows}, 1fr)` }}>
        {nodes.map(({ id, label, title, status, visits }) => {
          const words = `${title}: ${STATUS_LOOKS[status].label}${visits > 1 ? `, ${visits} visits` : ""}`;
          return (
            <li key={id} class={status} title={words} aria-current={status === "in_progress" ? "step" : undefined}>
              <span class="unseen">{words}</span>
              <span class={`status-${status}`}>
                <Icon name={STATUS_LOOKS[status].icon} />
              </span>
              <span class="brief" aria-hidden="true">
                {label}
              </span>
              {visits > 1 && <small aria-hidden="true">{`×${visits}`}</small>}
            </li>
          );
        })}
      </ul>
      <svg viewBox={`0 0 100 ${rows}`} preserveAspectRatio="none" aria-hidden="true">
        {nodes.map(({ id, status }, index) => (
          <path key={id} class={status} d={edgePath(index, rows)} />
        ))}
      </svg>
      <span class="hub" title="The supervisor, which chooses each step">
        <Icon name="type-hierarchy-sub" />
      </span>
    </div>
  );
}
