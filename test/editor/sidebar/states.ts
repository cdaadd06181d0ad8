import type { EventBody } from "../../../src/protocol/events";
import type { Part, PartBody, View } from "../../../src/protocol/parts";
import type { Recordings } from "./recordings";

export function part(id: string, body: PartBody, rest: Partial<Part> = {}): { type: "part"; part: Part } {
  const identity = { id, messageId: "m", sessionId: "s", runId: "r", createdAt: 0, updatedAt: 0 };
  return { type: "part", part: { ...identity, ...rest, ...body } as Part };
}

export const shown = (id: string, view: View, text = "") => part(id, { type: "text", text, view });
export const started = (title: string): EventBody => ({ type: "start", runId: "r", mode: "chat", title, pid: 1 });

/** A run's events up to the first that shows such a view. */
function upTo(events: readonly EventBody[], matches: (view: View) => boolean): EventBody[] {
  const at = events.findIndex((event) => event.type === "part" && event.part.view && matches(event.part.view));
  if (at < 0) throw new Error(`No Part matches ${matches}.`);
  return events.slice(0, at + 1);
}

const REPLY = `The loop in sum.c:5 reads **one byte too many**. See [the rule](https://example.com/bounds).

\`\`\`c
/* A comment that is far too long for the sidebar */
for (size_t at = 0; at <= size; at++) sum ^= data[at] + 1 + strlen("text");
\`\`\`

| Function | Calls | Reachable from a public entry point |
|---|---|---|
| \`sum_bytes\` | 2 | yes |`;

const CHAT: EventBody[] = [
  started("Why does it crash?"),
  { type: "message", message: { id: "u", role: "user", createdAt: 0 } },
  part("typo", { type: "text", text: "Why dose it" }, { messageId: "u", runId: "earlier" }),
  part("question", { type: "text", text: "Why does it crash?" }, { messageId: "u" }),
  shown("resend", { kind: "resend", replaces: "earlier" }, "The model no longer sees the message that this replaces."),
  part("thought", { type: "reasoning", text: "The bound." }),
  part("read", { type: "tool", toolName: "read_file", parameters: { path: "sum.c" }, state: "completed" }),
  part("reply", { type: "text", text: REPLY }),
  shown("edit", {
    kind: "edit",
    decision: "waiting",
    file: "sum.c",
    diff: "@@ -5 +5 @@\n-  at <= size\n+  at < size",
    before: "1",
    after: "2",
  }),
];

const place = { file: "src/parse.c", line: 7 };
const TARGETS: EventBody[] = [
  started("Fuzz src"),
  shown("targets", {
    kind: "targets",
    rows: [
      {
        name: "parse_header",
        ...place,
        status: "completed",
        outcome: "bug",
        executions: 912,
        percent: 64,
        findings: 2,
      },
      { name: "json::Reader::parse_escaped_string", ...place, status: "completed", outcome: "clean", percent: 100 },
      { name: "load", ...place, status: "failed", outcome: "inconclusive", note: "No rule makes a FILE **." },
      { name: "inflate_block", ...place, status: "in_progress", executions: 1_250_000, percent: 31.5 },
      { name: "crc32", ...place, status: "pending" },
    ],
  }),
];

/** Each state of the sidebar, as the events that lead to it. */
export function statesOf({ crash, clean, wave, review, error }: Recordings) {
  return {
    empty: [],
    running: upTo(clean, (view) => view.kind === "chart" && (view.samples.at(-1)?.seconds ?? 0) > 1),
    crash,
    waveform: wave,
    clean,
    review: upTo(review, (view) => view.kind === "review"),
    error,
    chat: CHAT,
    targets: TARGETS,
  } satisfies Record<string, EventBody[]>;
}
