import path from "node:path";
import type { Row } from "../../protocol/campaign";
import type { Count, Finding, Outcome } from "../../protocol/findings";
import { escapeMarkdown, inlineCode } from "../../protocol/markdown";
import type { Status, TodoItem } from "../../protocol/parts";
import { cutText, type Stream } from "../../session/stream";
import type { RunContext } from "../context";
import type { Ledger } from "./ledger";
import { mergeFindings } from "./merge";
import { placesLeftOut } from "./own-code";

const MOST_ROWS_DRAWN = 100;
const MOST_ROWS_TOLD = 30;
const MOST_NAMES = 8;
const EXPLANATION_LIMIT = 400;

/** A function or module, and how it stands. */
export interface ShownRow extends Row {
  name: string;
  file: string;
  line: number;
  status: Status;
  executions?: number;
  coverage?: { lines: Count } | undefined;
}

export function named(names: readonly string[]): string {
  const more = names.length > MOST_NAMES ? ` and ${names.length - MOST_NAMES} more` : "";
  return names.slice(0, MOST_NAMES).join(", ") + more;
}

/** Only their names say that these are not the project's own code, and a name can mislead. */
export function showLeftOut(stream: Stream, leftOut: readonly string[], kept: readonly string[]): void {
  const places = placesLeftOut(leftOut, kept).map(inlineCode);
  if (places.length === 0) return;
  const text = `Left out as tests, examples, tooling or code from elsewhere: ${named(places)}. To work on one, name it.`;
  stream.put("left-out", { type: "text", text, view: { kind: "notice" } });
}

function percentCovered({ coverage }: Pick<ShownRow, "coverage">): number | undefined {
  return coverage?.lines.total ? Math.floor((100 * coverage.lines.covered) / coverage.lines.total) : undefined;
}

/** A row's result in a sentence or two. */
function verdictOf(row: Row & Pick<ShownRow, "coverage" | "executions">): string {
  const found = [
    ...new Set(row.findings.map(({ verdict, kind, file, line }) => `${verdict} ${kind} at ${file}:${line}`)),
  ];
  const percent = percentCovered(row);
  const facts = [
    found.length > 0 ? named(found) : row.outcome === "clean" && "nothing found",
    percent !== undefined && `${percent}% of lines covered`,
    row.executions && `${row.executions.toLocaleString("en-US")} ${row.executions === 1 ? "input" : "inputs"}`,
  ].filter(Boolean);
  const why = found.length === 0 && cutText(row.explanation ?? "", EXPLANATION_LIMIT).replace(/\s*\n\s*/g, " ");
  return [facts.length > 0 && `${facts.join(", ")}.`, why].filter(Boolean).join(" ");
}

/** The status of a row that work on has ended. */
export function statusOf({ outcome }: Row): Status {
  return outcome === "clean" ? "completed" : outcome === "skipped" ? "skipped" : "failed";
}

/** Shows the rows as the run's todo list, and as a table. `after` is the step that follows them, if any. */
export function showRows(stream: Stream, rows: readonly ShownRow[], after?: TodoItem): void {
  const items = rows.map(({ name, file, status }, at) => ({ id: String(at), content: `${name} in ${file}`, status }));
  stream.put("steps", { type: "todo", items: after ? [...items, after] : items });
  const drawn = rows.slice(0, MOST_ROWS_DRAWN).map((row) => {
    const { name, file, line, status, outcome, executions, findings, explanation } = row;
    const isSettled = outcome !== "skipped" && status !== "in_progress";
    return {
      ...{ name, file, line, status, executions, percent: percentCovered(row), findings: findings.length },
      ...(isSettled && {
        outcome: outcome === "error" ? ("inconclusive" as const) : outcome,
        note: explanation && cutText(explanation, EXPLANATION_LIMIT),
      }),
    };
  });
  const text = `Targets: ${named(rows.map(({ name }) => inlineCode(name)))}.`;
  stream.put("targets", { type: "text", text, view: { kind: "targets", rows: drawn } });
}

/** Shows the merged findings, and returns them. While members work it shows only confirmed ones, which may replace the rest. */
export function showFindings(stream: Stream, { sightings }: Ledger<unknown>, which: "confirmed" | "all"): Finding[] {
  const merged = mergeFindings(sightings);
  for (const { finding, card } of sightings) {
    if (card.type !== "text" || !merged.includes(finding) || (which !== "all" && finding.verdict !== which)) continue;
    const key = `finding.${path.posix.basename(finding.dir)}`;
    if (stream.session.state.parts.get(stream.idOf(key))?.view === card.view) continue;
    stream.put(key, { type: "text", text: card.text, view: card.view });
  }
  return merged;
}

/**
 * Does a member's work in a session of its own, since many at once would flood the page. One tool Part tells of it, with
 * its closing words as the details. What it found is kept even if it then fails or is stopped.
 */
export async function asStep<R extends Row>(
  { stream }: RunContext,
  ledger: Ledger<unknown>,
  step: { row: number; tool: string; parameters: Record<string, string> },
  work: (stream: Stream) => Promise<R>,
): Promise<R> {
  const activity = stream.tool(`row.${step.row}`, step.tool, step.parameters);
  const texts = () => [...activity.child.session.state.parts.values()].filter((part) => part.type === "text");
  activity.start();
  try {
    const row = await work(activity.child);
    const details = texts().findLast(({ view }) => view?.kind === "outcome")?.text ?? row.explanation;
    activity.finish({ success: row.outcome === "clean", summary: verdictOf(row), details }, 4 * EXPLANATION_LIMIT);
    return row;
  } finally {
    for (const card of texts())
      if (card.view?.kind === "finding") ledger.sightings.push({ row: step.row, finding: card.view.finding, card });
    showFindings(stream, ledger, "confirmed");
  }
}

/** The run's last words: a headline in Markdown, a line for each row with the worst first, and some notes in Markdown. */
export function showConclusion(
  stream: Stream,
  {
    outcome,
    headline,
    rows,
    notes,
  }: { outcome: Outcome; headline: string; rows: readonly ShownRow[]; notes: readonly string[] },
): void {
  const order: Row["outcome"][] = ["bug", "inconclusive", "error", "clean"];
  const told = order.flatMap((each) => rows.filter((row) => row.outcome === each));
  const lines = told
    .slice(0, MOST_ROWS_TOLD)
    .map((row) => `- ${inlineCode(row.name)} in ${inlineCode(row.file)}: ${escapeMarkdown(verdictOf(row))}`);
  if (told.length > lines.length) lines.push(`- ${told.length - lines.length} more, which \`--json\` lists.`);
  const text = [headline, lines.join("\n"), notes.join(" ")].filter(Boolean).join("\n\n");
  // A resumed run concludes again, below its earlier conclusion.
  stream.say(text, { kind: "outcome", outcome });
}
