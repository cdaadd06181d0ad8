import type { ErrorAction } from "../../protocol/errors";
import type { Outcome } from "../../protocol/findings";
import type { PartOf } from "../../protocol/parts";
import { ACTION_TITLES } from "../../protocol/presentation";
import { runCommand, store } from "../connection";
import { Button, CopyButton, Fold, Icon, IconButton } from "../controls";
import { Markdown } from "../markdown/markdown";
import { ApprovalCard, EditCard } from "./decision-cards";
import { FindingCard, FixCard } from "./finding-card";

const OUTCOMES: Record<Outcome, { icon: string; tone: string; title: string }> = {
  bug: { icon: "error", tone: "bad", title: "Bug found" },
  clean: { icon: "pass", tone: "good", title: "Nothing found" },
  inconclusive: { icon: "warning", tone: "doubtful", title: "Inconclusive" },
};

function OutcomeCard({ outcome, text }: { outcome: Outcome; text: string }) {
  const { icon, tone, title } = OUTCOMES[outcome];
  return (
    <article class={`card outcome ${tone}`} aria-label={title}>
      <h3>
        <Icon name={icon} />
        <span>{title}</span>
      </h3>
      <Markdown text={text} />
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
      return <FindingCard finding={view.finding} />;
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
    case "graph":
    case "stages":
    case "chart":
    case "targets":
    case "review":
    case undefined:
      return store.isFromUser(part) ? <UserText part={part} /> : <Reply text={text} />;
    default:
      return view satisfies never;
  }
}
