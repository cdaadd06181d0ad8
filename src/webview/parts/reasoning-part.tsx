import type { PartOf } from "../../protocol/parts";
import { store, useTopic } from "../connection";
import { Fold, Icon } from "../controls";
import { Markdown } from "../markdown/markdown";
import { TOP } from "../outline";

/** Open while the model is thinking, which it is until another Part follows or the run ends. */
export function ReasoningPart({ part }: { part: PartOf<"reasoning"> }) {
  const parentId = part.parentId ?? TOP;
  const { running } = store.state;
  const thinking =
    running !== undefined && running.runId === part.runId && store.childrenOf(parentId).at(-1) === part.id;
  // Finished reasoning follows nothing, or each new Part would wake all of it.
  useTopic(thinking ? "page" : undefined);
  useTopic(thinking ? `children:${parentId}` : undefined);
  const heading = (
    <>
      <Icon name="lightbulb" />
      <span class="brief">{thinking ? "Thinking…" : "Reasoning"}</span>
    </>
  );
  return (
    <div class="reasoning">
      <Fold heading={heading} openByDefault={thinking}>
        <Markdown text={part.text} />
      </Fold>
    </div>
  );
}
