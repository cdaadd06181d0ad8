import type { SessionEvent } from "../protocol/events";
import type { Part, PartOf } from "../protocol/parts";
import { todoProgress } from "../protocol/todos";
import { plainText, printable } from "./printable";

const LINE_LIMIT = 160;
const PROGRESS_INTERVAL_MS = 5000;

function clip(text: string): string {
  const line = text.trim().split("\n", 1)[0] ?? "";
  return line.length > LINE_LIMIT ? `${line.slice(0, LINE_LIMIT - 1)}…` : line;
}

function toolLine({ toolName, parameters, result }: PartOf<"tool">): string | undefined {
  if (!result) return undefined;
  const subject = Object.values(parameters).find((value) => typeof value === "string");
  const call = subject ? `${toolName} ${clip(subject)}` : toolName;
  return `  ${result.success ? "✓" : "✗"} ${clip(`${call}: ${result.summary.trim()}`)}`;
}

function lineFor(part: Part, showEdits: boolean): string | undefined {
  switch (part.type) {
    case "goal":
      return part.title;
    case "todo": {
      const { done, total, current } = todoProgress(part.items);
      return current && `[${done}/${total}] ${clip(current.content)}`;
    }
    case "tool":
      return toolLine(part);
    case "progress":
      return `  ${clip(part.message)}`;
    case "text":
      // With --yes nobody was shown the change.
      if (part.view?.kind === "edit" && part.view.decision === "approved" && showEdits)
        return `${plainText(part.text)}\n${part.view.diff}`;
      // Findings, outcomes and errors are printed with the result.
      return part.view?.kind === "notice" || part.view?.kind === "compaction" ? plainText(part.text) : undefined;
    case "reasoning":
      return undefined;
  }
}

/** The event stream as lines of progress. Each is written once, and a progress bar only now and then. */
export function progressPrinter(write: (text: string) => void, showEdits = false): (event: SessionEvent) => void {
  const shown = new Map<string, { line: string; at: number }>();
  return (event) => {
    if (event.type === "status" && event.detail) write(`${printable(event.detail)}\n`);
    if (event.type !== "part") return;
    const { part } = event;
    const line = lineFor(part, showEdits);
    const last = shown.get(part.id);
    if (!line || line === last?.line) return;
    if (part.type === "progress" && last && part.updatedAt - last.at < PROGRESS_INTERVAL_MS) return;
    shown.set(part.id, { line, at: part.updatedAt });
    write(`${printable(line)}\n`);
  };
}

/** Writes the model's words as they come, with a blank line between one reply and the next. */
export function replyPrinter(write: (text: string) => void): (event: SessionEvent) => void {
  const replies = new Set<string>();
  let open: string | undefined;
  return (event) => {
    if (event.type === "message" && event.message.role === "assistant") replies.add(event.message.id);
    if (event.type === "delta") {
      if (event.partId === open) write(printable(event.text));
      return;
    }
    if (open) write("\n\n");
    open = undefined;
    const part = event.type === "part" ? event.part : undefined;
    if (part?.type !== "text" || part.view || part.parentId || !part.text || !replies.has(part.messageId)) return;
    open = part.id;
    write(printable(part.text));
  };
}
