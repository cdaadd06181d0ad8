import { describe, expect, it, onTestFinished, vi } from "vitest";
import type { App } from "../../src/app/api";
import { Conversation } from "../../src/extension/chat/conversation";
import type { Engine } from "../../src/extension/engine";
import { Signal } from "../../src/extension/signal";
import { describeDuration, describeMinutes } from "../../src/extension/tasks/stopwatch";
import { TaskBoard } from "../../src/extension/tasks/task-board";
import { CancelledError, UserError } from "../../src/protocol/errors";
import type { SessionEvent } from "../../src/protocol/events";
import type { TodoItem } from "../../src/protocol/parts";
import { QUEUED_KEY } from "../../src/protocol/todos";
import { SessionStore } from "../../src/session/store";
import { Stream } from "../../src/session/stream";
import { tempFolder } from "../support/temp-workspace";

const STEPS: TodoItem[] = [{ id: "1", content: "Build", status: "in_progress" }];

/** A window on real sessions, whose runs the test plays by hand. */
function editorWindow(remembered?: string) {
  const events = new Signal<SessionEvent>();
  const muted = { now: false };
  const store = new SessionStore(tempFolder(), "/project", (event) => muted.now || events.fire(event));
  const streams = new Map<string, Stream>();
  const app = {
    session: async (id: string) => (streams.get(id)?.session ?? (await store.open(id))).snapshot(),
    resumableRuns: async () => [],
  };
  const engine = { events, app: async () => app as Partial<App> } as Engine;
  const memory = { id: remembered };
  const conversation = new Conversation(engine, {
    recall: () => memory.id,
    remember: (id) => Object.assign(memory, { id }),
  });
  const board = new TaskBoard(engine, conversation);

  function startRun(title: string, pid = process.pid) {
    const session = store.create(title);
    const stream = new Stream(session, { runId: title, messageId: title });
    streams.set(session.id, stream);
    session.emit({ type: "start", runId: title, mode: "fuzz", title, pid });
    return stream;
  }
  const shows = ({ session }: Stream) =>
    vi.waitFor(() => expect(conversation.snapshot()).toEqual(snapshotOf(session)), { timeout: 30_000 });
  return { conversation, board, memory, muted, startRun, shows };
}

const snapshotOf = (session: Stream["session"]) => ({ ...session.snapshot(), updatedAt: expect.any(Number) });

describe("the conversation on show", () => {
  it.each([0, 1, 2, 3, 4])("loses and repeats nothing that arrives %i ticks into opening a session", async (ticks) => {
    const { startRun, shows, memory } = editorWindow();
    const run = startRun("first");
    run.put("text", { type: "text", text: "a" });
    for (let tick = 0; tick < ticks; tick++) await null;
    run.append("text", "b");
    await shows(run);
    expect(memory.id).toBe(run.session.id);
  });

  it("reads the session again when another window has added to it", async () => {
    const { startRun, shows, muted } = editorWindow();
    const run = startRun("first");
    await shows(run);
    muted.now = true;
    run.say("from elsewhere");
    muted.now = false;
    run.say("from here");
    await shows(run);
  });

  it("follows a run in another process to its end", async () => {
    const { conversation, startRun, shows, muted } = editorWindow();
    muted.now = true;
    const run = startRun("elsewhere", process.ppid);
    await conversation.show(run.session.id);
    run.session.emit({ type: "complete", runId: "elsewhere", cancelled: false });
    await shows(run);
  });

  it("stays empty after New Chat while the earlier run goes on", async () => {
    const { conversation, startRun, shows } = editorWindow();
    const run = startRun("first");
    await shows(run);
    conversation.clear();
    run.say("more");
    expect(conversation.id).toBeUndefined();
  });

  it("forgets a remembered session that has gone", async () => {
    const { conversation, memory } = editorWindow("gone");
    await conversation.restore();
    expect([conversation.id, memory.id]).toEqual([undefined, undefined]);
  });

  it("throws only the failures that the session does not show", async () => {
    const { conversation, startRun } = editorWindow();
    startRun("first").session.emit({ type: "error", runId: "first", message: "Shown." });
    expect(await conversation.run(() => Promise.reject(new UserError("Shown.")))).toBeUndefined();
    expect(await conversation.run(() => Promise.reject(new CancelledError()))).toBeUndefined();
    await expect(conversation.run(() => Promise.reject(new UserError("Not shown.")))).rejects.toThrow("Not shown.");
  });
});

describe("the task board", () => {
  it("keeps a run that is out of sight until it has ended and the user moves on", async () => {
    const { conversation, board, startRun, shows } = editorWindow();
    const first = startRun("first");
    await shows(startRun("second"));
    first.put("todo", { type: "todo", items: STEPS });
    expect(board.tasks).toMatchObject([{ title: "first", running: true, items: STEPS }, { title: "second" }]);

    first.session.emit({ type: "complete", runId: "first", cancelled: false });
    conversation.clear();
    expect(board.tasks).toMatchObject([{ title: "second", running: true }]);

    await conversation.show(first.session.id);
    expect(board.tasks.at(-1)).toMatchObject({ title: "first", running: false, items: STEPS });
  });

  it("times a run and each step, over every stretch for which it was going", () => {
    vi.useFakeTimers({ toFake: ["Date"] });
    onTestFinished(() => void vi.useRealTimers());
    const { board, startRun } = editorWindow();
    const run = startRun("first");
    for (const [current, seconds] of [
      ["Build", 2],
      ["Fuzz", 60],
      ["Build", 3],
    ] as const) {
      const children = ["Build", "Fuzz"].map(
        (id): TodoItem => ({ id, content: id, status: id === current ? "in_progress" : "pending" }),
      );
      run.put("todo", { type: "todo", items: [{ id: "all", content: "All", status: "pending", children }] });
      vi.advanceTimersByTime(seconds * 1000);
    }
    run.session.emit({ type: "complete", runId: "first", cancelled: true });
    vi.advanceTimersByTime(9000);
    const times = [...(board.tasks[0]?.times.values() ?? [])].map(({ elapsed }) => describeDuration(elapsed));
    expect([board.tasks[0]?.end, ...times]).toEqual(["stopped", "1m 05s", "1m 05s", "5s", "1m 00s"]);
  });

  it("gives a running run's time in a form that changes once a minute", () => {
    expect([59_999, 60_000, 119_999, 3_780_000].map(describeMinutes)).toEqual(["<1m", "1m", "1m", "1h 03m"]);
  });

  it("shows a run as queued while it waits for another on the same code", () => {
    const { board, startRun } = editorWindow();
    const run = startRun("first");
    run.put(QUEUED_KEY, { type: "text", text: "Waiting." });
    expect(board.tasks[0]?.blocked).toBe(true);
    run.say("Started.");
    expect(board.tasks[0]?.blocked).toBe(false);
  });

  it("does not take a step's own list for the run's", () => {
    const { board, startRun } = editorWindow();
    const run = startRun("first");
    run.put("todo", { type: "todo", items: STEPS });
    run.under("agent").put("todo", { type: "todo", items: [] });
    expect(board.tasks[0]?.items).toEqual(STEPS);
  });
});
