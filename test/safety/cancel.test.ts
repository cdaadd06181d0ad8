import { expect, test } from "vitest";
import { isCancelled } from "../../src/protocol/errors";
import { testApp } from "../app/test-app";
import { tempFolder } from "../support/temp-workspace";
import { testModel } from "../support/test-run";
import { OVERFLOW } from "./projects";

const CALLS = [
  { name: "read_file", args: { path: "name.c" } },
  { name: "grep_file", args: { pattern: "length" } },
  { name: "no_such_tool" },
];

test("a turn that is cancelled at any of its events ends once, leaves nothing running, and can be followed", async () => {
  const model = await testModel(({ messages }) =>
    messages.at(-1)?.content === "Look"
      ? {
          reasoning: "The file should say, so I will read it.",
          text: "Let me read the file and search it.",
          calls: CALLS,
        }
      : { text: "It copies a name of any length into four bytes." },
  );
  const { app, events } = testApp(tempFolder(OVERFLOW), { model });
  await app.ask({ text: "Look" });
  const total = events.length;
  let cancelled = 0;

  for (let stopAt = 1; stopAt <= total; stopAt++) {
    events.length = 0;
    const unsubscribe = app.subscribe(({ seq }) => seq === stopAt && void app.stop());
    await app.ask({ text: "Look" }).catch((error: unknown) => {
      expect(error).toSatisfy(isCancelled);
      cancelled++;
    });
    unsubscribe();

    const sessionId = events[0]?.sessionId ?? "";
    expect(events.filter(({ type }) => type === "complete" || type === "error")).toMatchObject([{ type: "complete" }]);
    const stored = await app.session(sessionId);
    expect(stored).toMatchObject({ status: "idle", seq: events.length });
    expect(stored.parts.filter((part) => "state" in part && /pending|running/.test(part.state))).toEqual([]);

    expect((await app.ask({ text: "And now?" }, { sessionId })).text).toContain("four bytes");
    const { messages = [] } = model.requests.at(-1) ?? {};
    const calls = messages.flatMap(({ tool_calls = [] }) => tool_calls.map(({ id }) => id));
    expect(messages.flatMap(({ tool_call_id }) => tool_call_id ?? [])).toEqual(calls);
  }
  // Only the events that close a turn come too late to stop it.
  expect(cancelled).toBeGreaterThan(total - 5);
  expect(total).toBeGreaterThan(15);
});
