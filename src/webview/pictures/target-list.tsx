import type { ViewOf } from "../../protocol/parts";
import { Fold, OUTCOME_LOOKS, StatusIcon } from "../controls";
import { compact } from "../numbers";
import { FileLink } from "../parts/file-link";

type Row = ViewOf<"targets">["rows"][number];

function TargetRow({ name, file, line, status, outcome, executions, percent, findings, note }: Row) {
  const look = outcome && OUTCOME_LOOKS[outcome];
  const facts = [
    findings && `${findings} finding${findings === 1 ? "" : "s"}`,
    executions && `${compact(executions)} inputs`,
    note,
  ].filter(Boolean);
  return (
    <li class="target">
      {look ? (
        <span
          class={`codicon codicon-${look.icon} ${look.tone}`}
          role="img"
          aria-label={look.title}
          title={look.title}
        />
      ) : (
        <StatusIcon status={status} />
      )}
      <FileLink path={file} line={line > 0 ? line : undefined} label={name} />
      {percent !== undefined && (
        <span class="share">
          <progress value={percent} max={100} aria-label={`Lines covered in ${name}`} />
          <span>{`${Math.floor(percent)}%`}</span>
        </span>
      )}
      {facts.length > 0 && <p class="gate">{facts.join(" · ")}</p>}
    </li>
  );
}

/** The targets of a run over many, each with how it stands. */
export function TargetList({ rows }: { rows: readonly Row[] }) {
  const done = rows.filter(({ status }) => status !== "pending" && status !== "in_progress").length;
  const heading = (
    <>
      <span class="caption">Targets</span>
      <span class="brief quiet">{`${done} of ${rows.length}`}</span>
    </>
  );
  return (
    <div class="picture">
      <Fold heading={heading} openByDefault>
        <ul class="targets">
          {rows.map((row) => (
            <TargetRow key={`${row.file}:${row.line}:${row.name}`} {...row} />
          ))}
        </ul>
      </Fold>
    </div>
  );
}
