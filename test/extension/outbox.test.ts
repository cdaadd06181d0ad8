import { setImmediate } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { Outbox } from "../../src/extension/chat/outbox";
import { PageChannel } from "../../src/extension/chat/page-channel";
import { Signal } from "../../src/extension/signal";
import type { SessionEvent } from "../../src/protocol/events";
import type { HostMessage } from "../../src/protocol/webview";

/** Three messages, of which the first has begun a new session. */
function setUp() {
  const conversation = {
    id: undefined as string | undefined,
    busy: false,
    events: new Signal<SessionEvent>(),
    replaced: new Signal(),
  };
  const sent: { text: string; resolve(value?: unknown): void; reject(error: Error): void }[] = [];
  const outbox = new Outbox(
    conversation,
    ({ text }) => new Promise((resolve, reject) => sent.push({ text, resolve, reject })),
  );
  const returned: string[] = [];
  outbox.returned.listen(({ text }) => returned.push(text));
  for (const text of ["one", "two", "three"]) outbox.add({ text });
  const show = (id: string | undefined, busy: boolean) => {
    Object.assign(conversation, { id, busy });
    conversation.replaced.fire();
  };
  show("session", true);
  const end = async (cancelled: boolean) => {
    conversation.busy = false;
    conversation.events.fire({ type: "complete", runId: "run", cancelled, sessionId: "session", seq: 1 });
    sent.at(-1)?.resolve();
    await setImmediate();
  };
  return { outbox, sent, returned, show, end, texts: () => sent.map(({ text }) => text) };
}

test("messages go one at a time, in order, and one can be taken back", async () => {
  const { outbox, end, texts, returned } = setUp();
  expect([texts(), outbox.waiting.map(({ text }) => text)]).toEqual([["one"], ["two", "three"]]);
  outbox.takeBack(outbox.waiting[0]?.id ?? 0);
  await end(false);
  expect([texts(), returned, outbox.waiting]).toEqual([["one", "three"], ["two"], []]);
});

test("after Stop, those that wait go back into the input", async () => {
  const { end, texts, returned } = setUp();
  await end(true);
  expect([texts(), returned]).toEqual([["one"], ["two\n\nthree"]]);
});

test("a new chat gets none of the old one's messages, and does not wait for its work", () => {
  const { outbox, show, texts, returned } = setUp();
  show(undefined, false);
  outbox.add({ text: "four" });
  expect([texts(), returned]).toEqual([["one", "four"], ["two\n\nthree"]]);
});

test("a message that reached no session is not lost", async () => {
  const { sent, returned } = setUp();
  sent[0]?.reject(new Error("No folder."));
  await setImmediate();
  expect(returned).toEqual(["one\n\ntwo\n\nthree"]);
});

test("a burst of tokens reaches the page as one message, in its place", async () => {
  const messages: HostMessage[] = [];
  const channel = new PageChannel((message) => messages.push(message));
  for (const [partId, text] of ["a1", "a2", "b3"])
    channel.post({ type: "delta", partId: String(partId), text: String(text) });
  channel.post({ type: "status", status: "busy" });
  channel.post({ type: "delta", partId: "b", text: "4" });
  await vi.waitFor(() => expect(messages).toHaveLength(4));
  expect(messages).toMatchObject([{ seq: 1, text: "12" }, { seq: 2, text: "3" }, { seq: 3 }, { seq: 4, text: "4" }]);
});
