import type { ErrorAction } from "../../protocol/errors";
import type { Outcome } from "../../protocol/findings";
import type { PartOf } from "../../protocol/parts";
import { ACTION_TITLES } from "../../protocol/presentation";
import { runCommand, store } from "../connection";
import { Button, CopyButton, Fold, Icon, IconButton, OUTCOME_LOOKS } from "../controls";
import { Markdown } from "../markdown/markdown";
import { FuzzChart } from "../pictures/fuzz-chart";
import { TargetList } from "../pictures/target-list";
import { ApprovalCard, EditCard, ReviewCard } from "./decision-cards";
import { FindingCard, FixCard } from "./finding-card";

/** An opening sentence in bold, or else a first paragraph that opens in bold. */
const HEADLINE = /^\*\*.*?\.\*\*|^\*\*.*/;

/** After a bug, all but the headline is folded, to leave room for the evidence. */
function OutcomeCard({ outcome, text }: { outcome: Outcome; text: string }) {
  const { icon, tone, title } = OUTCOME_LOOKS[outcome];
  const headline = HEADLINE.exec(text)?.[0];
  const details = text.slice(headline?.length).trim();
  return (
    <article class={`card outcome ${tone}`} aria-label={title}>
      <div class="headline">
        <Icon name={icon} />
        <Markdown text={headline ?? `**${title}**`} />
      </div>
      {details && outcome === "bug" && headline ? (
        <Fold heading={<span class="brief">Details</span>}>
          <Markdown text={details} />
        </Fold>
      ) : (
        details && <Markdown text={details} />
      )}
    </article>
  );
}

function ErrorCard({ action, text }: { action: ErrorAction | undefined; text: string }) {
  return (
    <div class="card error bad" role="alert">
      <h3>
        <Icon name="error" />
        <span>Could not go on</span>
      </h3>
      <Markdown text={text} />
      {action && <Button label={ACTION_TITLES[action]} onClick={() => runCommand(action)} />}
    </div>
  );
}

function Compaction({ text, summary }: { text: string; summary: string }) {
  const heading = (
    <>
      <Icon name="fold" />
      <span class="brief quiet" title={text}>
        {text}
      </span>
    </>
  );
  return (
    <Fold heading={heading}>
      <Markdown text={summary || text} />
    </Fold>
  );
}

function UserText({ part: { text, runId } }: { part: PartOf<"text"> }) {
  return (
    <div class="user-text has-actions">
      <span class="prompt">{">>>"}</span> <span>{text}</span>
      <div class="actions">
        <IconButton icon="edit" label="Edit and resend" onClick={() => store.fillInput({ text, replaces: runId })} />
        <CopyButton label="Copy the message" text={text} />
      </div>
    </div>
  );
}

function Reply({ text }: { text: string }) {
  return (
    <div class="reply has-actions">
      <Markdown text={text} />
      <div class="actions">
        <CopyButton label="Copy the reply" text={text} />
      </div>
    </div>
  );
}

export function TextPart({ part }: { part: PartOf<"text"> }) {
  const { text, view } = part;
  switch (view?.kind) {
    case "finding":
      return <FindingCard finding={view.finding} exhibits={view.exhibits} />;
    case "outcome":
      return <OutcomeCard outcome={view.outcome} text={text} />;
    case "error":
      return <ErrorCard action={view.action} text={text} />;
    case "compaction":
      return <Compaction text={text} summary={view.summary} />;
    case "edit":
      return <EditCard part={part} view={view} />;
    case "approval":
      return <ApprovalCard part={part} view={view} />;
    case "fix":
      return <FixCard text={text} view={view} />;
    case "resend":
    case "notice":
      return (
        <div class="notice quiet">
          <Icon name="info" />
          <Markdown text={text} />
        </div>
      );
    case "review":
      return <ReviewCard part={part} view={view} />;
    case "chart":
      return <FuzzChart chart={view} />;
    case "targets":
      return <TargetList rows={view.rows} />;
    case "graph":
    case "stages":
    case undefined:
      return store.isFromUser(part) ? <UserText part={part} /> : <Reply text={text} />;
    default:
      return view satisfies never;
  }
}
