import { useState } from "preact/hooks";
import type { Decision, Part, ViewOf } from "../../protocol/parts";
import { DECISION_LABELS, diffStat, REVIEW_LABELS, visible } from "../../protocol/presentation";
import { send, store, useTopic } from "../connection";
import { Button, Fold, Icon, IconButton, isComposing, SCROLLS } from "../controls";
import { FileLink } from "./file-link";

const MOST_DIFF_LINES = 400;
const LINE_CLASSES: Record<string, string> = { "+": "added", "-": "removed", "@": "quiet", "\\": "quiet" };

/** A question that its run died on can no longer be answered. */
function useDecision({ id }: Part, stored: Decision): Decision {
  useTopic(stored === "waiting" ? "page" : undefined);
  return stored === "waiting" && store.questionId !== id ? "unanswered" : stored;
}

interface Choice {
  label: string;
  answer: "approved" | "rejected";
  remember?: boolean;
  title?: string;
}

const EDIT_CHOICES: Choice[] = [
  { label: "Accept", answer: "approved" },
  { label: "Reject", answer: "rejected" },
];

const REVIEW_CHOICES: Choice[] = [
  { label: "Approve", answer: "approved" },
  { label: "Reject", answer: "rejected" },
];

function commandChoices(covers = "exactly this"): Choice[] {
  return [
    { label: "Run Once", answer: "approved" },
    { label: "Skip", answer: "rejected" },
    { label: "Always", answer: "approved", remember: true, title: `Run ${covers} without asking, in this workspace` },
    { label: "Never", answer: "rejected", remember: true, title: `Refuse ${covers} without asking, in this workspace` },
  ];
}

/** The buttons of a question, under a line in which to tell the model why it is refused. */
function Answers({ part, choices }: { part: Part; choices: Choice[] }) {
  const [comment, setComment] = useState("");
  const give = ({ answer, remember }: Omit<Choice, "label">) => {
    send({ type: "answer", partId: part.id, answer, remember, comment: comment.trim() });
    // The button is about to go, and the keyboard needs somewhere to be.
    store.fillInput({});
  };
  return (
    <>
      <input
        aria-label="What should change? Enter refuses with this comment."
        placeholder="Reason, if you refuse"
        value={comment}
        onInput={(event) => setComment(event.currentTarget.value)}
        onKeyDown={(event) => {
          if (event.key !== "Enter" || isComposing(event) || !comment.trim()) return;
          event.preventDefault();
          give({ answer: "rejected" });
        }}
      />
      <div class={choices.length > 2 ? "buttons pairs" : "buttons"}>
        {choices.map((choice, index) => (
          <Button key={choice.label} {...choice} secondary={index > 0} onClick={() => give(choice)} />
        ))}
      </div>
    </>
  );
}

function Diff({ diff }: { diff: string }) {
  const lines = diff.split("\n");
  const more = lines.length - MOST_DIFF_LINES;
  return (
    <pre {...SCROLLS}>
      {lines.slice(0, MOST_DIFF_LINES).map((line, index) => (
        <span key={index} class={LINE_CLASSES[line.charAt(0)]}>
          {visible(line)}
        </span>
      ))}
      {more > 0 && <span class="quiet">{`… and ${more.toLocaleString()} more lines. Open the diff to see them.`}</span>}
    </pre>
  );
}

/** What is to be approved, with none of it out of sight. */
function Whole({ text }: { text: string }) {
  return (
    <pre class="whole">
      {text.split("\n").map((line, index) => (
        <span key={index}>{visible(line) || " "}</span>
      ))}
    </pre>
  );
}

export function EditCard({ part, view }: { part: Part; view: ViewOf<"edit"> }) {
  const { file, diff, before } = view;
  const decision = useDecision(part, view.decision);
  const line = Number(/\+(\d+)/.exec(diff)?.[1]) || undefined;
  const status = <span class="brief quiet">{`${DECISION_LABELS[decision]} · ${diffStat(diff)}`}</span>;
  return (
    <article class={`card decision ${decision}`} aria-label={`${before ? "Edit" : "Create"} ${file}`}>
      <h3>
        <Icon name={before ? "edit" : "new-file"} />
        <FileLink path={file} line={line} label={file} />
        <IconButton icon="diff" label="Open the diff" onClick={() => send({ type: "openDiff", partId: part.id })} />
        {decision === "approved" && (
          <IconButton
            icon="discard"
            label="Undo this turn's edits"
            onClick={() => send({ type: "undo", runId: part.runId ?? "" })}
          />
        )}
      </h3>
      <Fold heading={status} openByDefault={decision === "waiting"}>
        <Diff diff={diff} />
      </Fold>
      {decision === "waiting" && <Answers part={part} choices={EDIT_CHOICES} />}
    </article>
  );
}

export function ApprovalCard({ part, view }: { part: Part; view: ViewOf<"approval"> }) {
  const { title, detail, covers, remembered } = view;
  const decision = useDecision(part, view.decision);
  const standing = decision === "approved" ? "Always allowed" : "Never allowed";
  return (
    <article class={`card decision ${decision}`} aria-label={title}>
      <h3>
        <Icon name="terminal" />
        <span class="brief">{title}</span>
        {decision !== "waiting" && <span class="quiet">{remembered ? standing : DECISION_LABELS[decision]}</span>}
      </h3>
      <Whole text={detail} />
      {decision === "waiting" && covers && <p class="quiet">{`Always and Never cover ${covers}.`}</p>}
      {decision === "waiting" && <Answers part={part} choices={commandChoices(covers)} />}
    </article>
  );
}

/** A stage that has passed its automatic checks, and waits for a person. */
export function ReviewCard({ part, view }: { part: Part; view: ViewOf<"review"> }) {
  const { title, stage, files, proposal, comment } = view;
  const decision = useDecision(part, view.decision);
  return (
    <article class={`card decision review ${decision}`} aria-label={`Human check: ${stage}`}>
      <h3>
        <Icon name="eye" />
        <span class="brief">Human check</span>
        {decision !== "waiting" && <span class="quiet">{REVIEW_LABELS[decision]}</span>}
      </h3>
      <p>{visible(title)}</p>
      {!title.includes(stage) && <p class="quiet">{stage}</p>}
      {files.length > 0 && (
        <ul class="files" aria-label="To review">
          {files.map((file) => (
            <li key={file}>
              <Icon name="file" />
              <FileLink path={file} label={file} />
            </li>
          ))}
        </ul>
      )}
      {proposal && <Whole text={proposal} />}
      {comment && <p class="quiet">{`“${comment}”`}</p>}
      {decision === "waiting" && <Answers part={part} choices={REVIEW_CHOICES} />}
    </article>
  );
}
