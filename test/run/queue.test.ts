import { setImmediate as tick } from "node:timers/promises";
import { expect, test } from "vitest";
import { CancelledError } from "../../src/protocol/errors";
import { RunQueue } from "../../src/run/queue";
import type { Session } from "../../src/session/session";

const open = async () => ({}) as Session;

test("runs of one session take turns, even after a failure, while other sessions go ahead", async () => {
  const queue = new RunQueue();
  const order: string[] = [];
  const work = (name: string) => async () => {
    order.push(`start ${name}`);
    await tick();
    order.push(`end ${name}`);
    if (name === "a1") throw new Error("failed");
  };
  await Promise.allSettled([
    queue.add("a", open, work("a1")),
    queue.add("a", open, work("a2")),
    queue.add("b", open, work("b1")),
  ]);
  expect(order.slice(0, 2)).toEqual(["start a1", "start b1"]);
  expect(order.filter((entry) => entry.includes(" a"))).toEqual(["start a1", "end a1", "start a2", "end a2"]);
  expect(queue.live("a")).toBeUndefined();
});

test("stop cancels what runs and what waits, and returns once the work has cleaned up", async () => {
  const queue = new RunQueue();
  const seen: string[] = [];
  const work = async (_session: Session, signal: AbortSignal) => {
    await new Promise((aborted) => signal.addEventListener("abort", aborted));
    await tick();
    seen.push("cleaned up");
    signal.throwIfAborted();
  };
  const results = Promise.allSettled([queue.add("a", open, work), queue.add("a", open, work)]);
  await tick();
  await queue.stop("a");
  expect(seen).toEqual(["cleaned up"]);
  expect(await results).toEqual(Array(2).fill({ status: "rejected", reason: expect.any(CancelledError) }));
});
