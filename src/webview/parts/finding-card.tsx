import type { Finding } from "../../protocol/findings";
import { Icon } from "../controls";
import { FileLink } from "./file-link";

export function FindingCard({ finding }: { finding: Finding }) {
  const { verdict, kind, file, dir } = finding;
  const confirmed = verdict === "confirmed";
  const heading = confirmed ? "Confirmed" : "Unconfirmed";
  // A crash that could not be placed has line 0.
  const line = finding.line > 0 ? finding.line : undefined;
  return (
    <article class={`card finding ${confirmed ? "bad" : "doubtful"}`} aria-label={`${heading} finding: ${kind}`}>
      <h3>
        <Icon name={confirmed ? "bug" : "question"} />
        <span>{`${heading}: ${kind}`}</span>
      </h3>
      <p>
        <FileLink path={file} line={line} label={line ? `${file}:${line}` : file} />
        {finding.function && <span class="quiet">{` in ${finding.function}`}</span>}
      </p>
      <p>{finding.message}</p>
      {finding.reason && <p class="quiet">{finding.reason}</p>}
      <p>
        <FileLink path={dir} label="Show the evidence" />
      </p>
    </article>
  );
}
