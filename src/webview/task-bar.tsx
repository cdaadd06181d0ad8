import { useEffect, useState } from "preact/hooks";
import { todoProgress } from "../protocol/todos";
import { store, useTopic } from "./connection";
import { Fold, Icon, SCROLLS } from "./controls";
import { Steps } from "./pictures/steps-picture";

const LINGER_MS = 2000;

/** The run's steps, pinned above the input until a moment after the last is done. */
export function TaskBar({ partId }: { partId: string }) {
  useTopic(`part:${partId}`);
  const part = store.state.parts.get(partId);
  const items = part?.type === "todo" ? part.items : [];
  const { done, total, current } = todoProgress(items);
  const finished = done === total;

  const [hidden, setHidden] = useState(finished);
  useEffect(() => {
    if (!finished) return setHidden(false);
    const timer = setTimeout(() => setHidden(true), LINGER_MS);
    return () => clearTimeout(timer);
  }, [finished]);
  if (hidden) return null;

  const heading = (
    <>
      <Icon name="checklist" />
      <span class="count">{`${done}/${total}`}</span>
      <span class="brief">{current?.content ?? (finished ? "Done" : "Tasks")}</span>
    </>
  );
  return (
    <section class="task-bar" aria-label="Tasks">
      <Fold heading={heading}>
        <div class="task-steps" {...SCROLLS}>
          {part?.type === "todo" && <Steps part={part} />}
        </div>
      </Fold>
    </section>
  );
}
