import { useEffect } from "preact/hooks";
import { codeBlock } from "../../protocol/markdown";
import type { PartOf, Status } from "../../protocol/parts";
import { send, store, useTopic } from "../connection";
import { Fold, SCROLLS, StatusIcon } from "../controls";
import { splitAtReferences } from "../markdown/file-references";
import { Markdown } from "../markdown/markdown";
import { FileLink } from "./file-link";

type Tool = PartOf<"tool">;

const BRIEF_LENGTH = 200;
const MAX_SHOWN_OUTPUT = 100_000;
const STATUSES: Record<Tool["state"], Status> = {
  pending: "pending",
  running: "in_progress",
  completed: "completed",
  error: "failed",
};

/** What the call is about: its first piece of text, or else how it went. */
function brief({ parameters, result }: Tool): string {
  const subject = Object.values(parameters).find((value): value is string => typeof value === "string" && value !== "");
  return (subject ?? result?.summary ?? "").slice(0, BRIEF_LENGTH);
}

function ToolDetails({ part: { parameters, result, childSessionId } }: { part: Tool }) {
  useTopic(`output:${childSessionId}`);
  useEffect(() => {
    if (childSessionId && !store.outputs.has(childSessionId)) send({ type: "toolOutput", childSessionId });
  }, [childSessionId]);

  const whole = childSessionId ? store.outputs.get(childSessionId) : undefined;
  const output = whole?.details ?? result?.summary ?? "";
  const cut = output.length - MAX_SHOWN_OUTPUT;
  return (
    <div class="tool-details">
      {Object.keys(parameters).length > 0 && <Markdown text={codeBlock(JSON.stringify(parameters, null, 2), "json")} />}
      {output && (
        <pre class="tool-output" {...SCROLLS}>
          {splitAtReferences(output.slice(0, MAX_SHOWN_OUTPUT)).map(({ text, reference }) =>
            reference ? <FileLink {...reference} label={text} /> : text,
          )}
        </pre>
      )}
      {cut > 0 && <p class="quiet">{`${cut.toLocaleString()} more characters are not shown.`}</p>}
      {whole && whole.details === undefined && <p class="quiet">{whole.summary}</p>}
    </div>
  );
}

export function ToolPart({ part }: { part: Tool }) {
  const heading = (
    <>
      <StatusIcon status={STATUSES[part.state]} />
      <span class="tool-name">{part.toolName}</span>
      <span class="brief quiet">{brief(part)}</span>
    </>
  );
  return (
    <Fold heading={heading}>
      <ToolDetails part={part} />
    </Fold>
  );
}
