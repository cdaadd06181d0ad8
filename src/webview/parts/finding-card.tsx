import type { Finding } from "../../protocol/findings";
import type { FixStatus, ViewOf } from "../../protocol/parts";
import type { Exhibits } from "../../protocol/pictures";
import { FIX_TITLES } from "../../protocol/presentation";
import { send } from "../connection";
import { Button, Icon, IconButton } from "../controls";
import { Markdown } from "../markdown/markdown";
import { Exhibit } from "../pictures/exhibit";
import { HexView } from "../pictures/hex-view";
import { Places } from "../pictures/places";
import { WaveView } from "../pictures/wave-view";
import { FileLink } from "./file-link";

function Evidence({ exhibits: { stack, input, suspects, mismatch, waveform } }: { exhibits: Exhibits }) {
  return (
    <>
      {waveform && <WaveView waveform={waveform} />}
      {mismatch && (
        <p class="mismatch">
          <code>{mismatch.signal}</code> is <strong>{mismatch.actual}</strong>, expected{" "}
          <strong>{mismatch.expected}</strong>
        </p>
      )}
      {stack && stack.frames.length > 0 && (
        <Exhibit
          title="Stack"
          actions={
            <IconButton
              icon="go-to-file"
              label="Open the report"
              onClick={() => send({ type: "open", path: stack.file })}
            />
          }
        >
          <Places label="Stack, innermost first" places={stack.frames} />
        </Exhibit>
      )}
      {input && <HexView input={input} />}
      {suspects && suspects.length > 0 && (
        <Exhibit title="Other suspects">
          <Places label="Other suspect lines" places={suspects} />
        </Exhibit>
      )}
    </>
  );
}

/** The kind goes to the next line whole, and does not break at one of its hyphens. */
function Verdict({ verdict, kind }: { verdict: string; kind: string }) {
  return (
    <span>
      {verdict}: <span class="term">{kind}</span>
    </span>
  );
}

function InFunction({ name }: { name: string | undefined }) {
  return name ? (
    <>
      {" "}
      <span class="quiet term">{`in ${name}`}</span>
    </>
  ) : null;
}

export function FindingCard({ finding, exhibits = {} }: { finding: Finding; exhibits: Exhibits | undefined }) {
  const { verdict, kind, file, dir } = finding;
  const confirmed = verdict === "confirmed";
  const heading = confirmed ? "Confirmed" : "Unconfirmed";
  // A crash that could not be placed has line 0.
  const line = finding.line > 0 ? finding.line : undefined;
  return (
    <article class={`card finding ${confirmed ? "bad" : "doubtful"}`} aria-label={`${heading} finding: ${kind}`}>
      <h3>
        <Icon name={confirmed ? "bug" : "question"} />
        <Verdict verdict={heading} kind={kind} />
      </h3>
      <p>
        <FileLink path={file} line={line} label={line ? `${file}:${line}` : file} />
        {!exhibits.stack?.frames.length && <InFunction name={finding.function} />}
      </p>
      <p>{finding.message}</p>
      <Evidence exhibits={exhibits} />
      {finding.reason && <p class="reason quiet">{finding.reason}</p>}
      <div class="buttons">
        <Button label="Fix This Finding" secondary={!confirmed} onClick={() => send({ type: "fix", dir })} />
        <FileLink path={dir} label="Show its files" />
      </div>
    </article>
  );
}

const FIX_LOOKS: Record<FixStatus, { icon: string; tone: string }> = {
  fixed: { icon: "verified", tone: "good" },
  not_fixed: { icon: "error", tone: "bad" },
  unproven: { icon: "warning", tone: "doubtful" },
};

/** Faultline's own verdict on a fix. No text of a model's can look like it. */
export function FixCard({ text, view: { status, finding } }: { text: string; view: ViewOf<"fix"> }) {
  const { icon, tone } = FIX_LOOKS[status];
  const title = `${FIX_TITLES[status]}: ${finding.kind}`;
  return (
    <article class={`card verdict ${tone}`} aria-label={title}>
      <h3>
        <Icon name={icon} />
        <Verdict verdict={FIX_TITLES[status]} kind={finding.kind} />
      </h3>
      <p>
        <FileLink path={finding.file} line={finding.line || undefined} label={finding.file} />
        <InFunction name={finding.function} />
      </p>
      <Markdown text={text.replace(`**${FIX_TITLES[status]}:** `, "")} />
    </article>
  );
}
