import fc from "fast-check";
import { expect, test } from "vitest";
import type { EventBody } from "../../src/protocol/events";
import type { Part } from "../../src/protocol/parts";
import { applyEvent, emptyState, fromSnapshot, toSnapshot } from "../../src/protocol/session-state";

const textPart = (id: string, text: string): Part => ({
  id,
  type: "text",
  text,
  messageId: "m",
  sessionId: "s",
  createdAt: 1,
  updatedAt: 1,
});
const info = { id: "s", title: "t", project: { name: "p", root: "/p" }, createdAt: 1, updatedAt: 1 };
const start: EventBody = { type: "start", runId: "r", mode: "chat", title: "t", pid: 1 };

function reduce(events: EventBody[], state = emptyState()) {
  for (const event of events) applyEvent(state, event);
  return state;
}

test("a Part that is replaced keeps its place, and deltas extend it without changing the old object", () => {
  const first = textPart("a", "one");
  const state = reduce([
    { type: "part", part: textPart("a", "") },
    { type: "part", part: textPart("b", "two") },
    { type: "part", part: first },
    { type: "delta", partId: "a", text: " more" },
    { type: "delta", partId: "unknown", text: "lost" },
  ]);
  expect([...state.parts.values()]).toEqual([textPart("a", "one more"), textPart("b", "two")]);
  expect(first).toEqual(textPart("a", "one"));
  expect(state.seq).toBe(5);
});

test.each<[EventBody[], string]>([
  [[], "idle"],
  [[start], "busy"],
  [[start, { type: "status", status: "retry", detail: "wait" }], "retry"],
  [[start, { type: "complete", runId: "r", cancelled: true }], "idle"],
  [[start, { type: "error", runId: "r", message: "no" }], "idle"],
])("status follows the events (%#)", (events, status) => {
  expect(reduce(events).status).toBe(status);
});

test("a view that starts from a snapshot ends where one that saw every event does", () => {
  const id = fc.constantFrom("a", "b", "c");
  const event = fc.oneof(
    fc.tuple(id, fc.string()).map(([key, text]): EventBody => ({ type: "part", part: textPart(key, text) })),
    fc.tuple(id, fc.string()).map(([partId, text]): EventBody => ({ type: "delta", partId, text })),
    fc.constantFrom<EventBody>(start, { type: "complete", runId: "r", cancelled: false }),
  );
  fc.assert(
    fc.property(fc.array(event), fc.array(event), (before, after) => {
      const snapshot = JSON.parse(JSON.stringify(toSnapshot(info, reduce(before))));
      expect(reduce(after, fromSnapshot(snapshot))).toEqual(reduce([...before, ...after]));
    }),
    { seed: 1 },
  );
});
