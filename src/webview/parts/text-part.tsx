import type { ErrorAction } from "../../protocol/errors";
import type { Outcome } from "../../protocol/findings";
import type { PartOf } from "../../protocol/parts";
import { ACTION_TITLES } from "../../protocol/presentation";
import { runCommand, store } from "../connection";
import { Fold, Icon } from "../controls";
import { Markdown } from "../markdown/markdown";
import { FindingCard } from "./finding-card";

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
      {action && (
        <button type="button" class="button" onClick={() => runCommand(action)}>
          {ACTION_TITLES[action]}
        </button>
      )}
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

export function TextPart({ part: { text, view, messageId } }: { part: PartOf<"text"> }) {
  switch (view?.kind) {
    case "finding":
      return <FindingCard finding={view.finding} />;
    case "outcome":
      return <OutcomeCard outcome={view.outcome} text={text} />;
    case "error":
      return <ErrorCard action={view.action} text={text} />;
    case "compaction":
      return <Compaction text={text} summary={view.summary} />;
    case "notice":
      return (
        <div class="notice quiet">
          <Icon name="info" />
          <Markdown text={text} />
        </div>
      );
    case undefined:
      if (store.state.messages.get(messageId)?.role !== "user") return <Markdown text={text} />;
      return (
        <div class="user-text">
          <span class="prompt">{">>>"}</span> <span>{text}</span>
        </div>
      );
    default:
      return view satisfies never;
  }
}
