import { describe, expect, it, vi } from "vitest";
import type { Part, PartBody } from "../../src/protocol/parts";
import type { HostMessageBody } from "../../src/protocol/webview";
import { TOP } from "../../src/webview/outline";
import { PageStore, type Topic } from "../../src/webview/store";

function part(id: string, body: PartBody, parentId?: string): { type: "part"; part: Part } {
  const identity = { id, parentId, messageId: "m", sessionId: "s", runId: "r", createdAt: 0, updatedAt: 0 };
  return { type: "part", part: { ...identity, ...body } };
}
const text = (id: string, parentId?: string) => part(id, { type: "text", text: "" }, parentId);

function page() {
  const askForSnapshot = vi.fn();
  const frames: (() => void)[] = [];
  const store = new PageStore(askForSnapshot, (callback) => frames.push(callback));
  let seq = 0;
  const skipOne = () => seq++;
  const receive = (...bodies: HostMessageBody[]) => {
    for (const body of bodies) store.receive({ ...body, seq: ++seq });
    for (const frame of frames.splice(0)) frame();
  };
  receive({ type: "snapshot", session: undefined });
  return { store, receive, skipOne, askForSnapshot };
}

describe("the page's store", () => {
  it("wakes only the growing Part, once a frame", () => {
    const { store, receive } = page();
    receive(text("a"), text("b"));
    const woken: Topic[] = [];
    for (const topic of ["page", "part:a", "part:b", `children:${TOP}`] as const) {
      store.subscribe(topic, () => woken.push(topic));
    }
    receive({ type: "delta", partId: "b", text: "x" }, { type: "delta", partId: "b", text: "y" });
    expect(woken).toEqual(["part:b"]);
    expect(store.state.parts.get("b")).toMatchObject({ text: "xy" });
  });

  it("keeps a running count of tokens", () => {
    const { store, receive } = page();
    const used = (id: string, tokens: number): HostMessageBody => ({
      type: "message",
      message: { id, role: "assistant", createdAt: 0, usage: { requests: 1, inputTokens: 0, outputTokens: 0, tokens } },
    });
    receive(used("a", 5), used("b", 1), used("b", 2));
    expect(store.tokensUsed).toBe(7);
    receive({ type: "snapshot", session: undefined });
    expect(store.tokensUsed).toBe(0);
  });

  it("nests Parts, keeps a replaced one in its place, and shows an orphan", () => {
    const { store, receive } = page();
    receive(text("a"), text("b", "a"), text("c", "missing"), text("a"), text("d", "d"));
    expect(store.childrenOf(TOP)).toEqual(["a", "c", "d"]);
    expect(store.childrenOf("a")).toEqual(["b"]);
  });

  it("asks once for a snapshot after a gap, and applies nothing until it comes", () => {
    const { store, receive, skipOne, askForSnapshot } = page();
    skipOne();
    receive(text("a"), text("b"));
    expect(askForSnapshot).toHaveBeenCalledOnce();
    expect(store.childrenOf(TOP)).toEqual([]);
    receive({ type: "snapshot", session: undefined }, text("c"));
    expect(store.childrenOf(TOP)).toEqual(["c"]);
  });

  it("pins a run's steps until the next run starts", () => {
    const { store, receive } = page();
    receive(part("steps", { type: "todo", items: [] }), part("inner", { type: "todo", items: [] }, "steps"));
    expect(store.todoId).toBe("steps");
    receive({ type: "start", runId: "next", mode: "chat", title: "Next", pid: 1 });
    expect(store.todoId).toBeUndefined();
  });
});
