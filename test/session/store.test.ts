import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { rememberSecret } from "../../src/session/secrets";
import type { Session } from "../../src/session/session";
import { SessionStore } from "../../src/session/store";
import { readToolOutput, Stream } from "../../src/session/stream";
import { tempFolder } from "../support/temp-workspace";

function setUp(title = "A question") {
  const folder = tempFolder();
  const store = new SessionStore(folder, "/project", () => {});
  const session = store.create(title);
  const stream = new Stream(session, { runId: "run", messageId: "reply" });
  return { folder, store, session, stream, file: path.join(folder, `${session.id}.jsonl`) };
}

const texts = (session: Session) => [...session.state.parts.values()].map((part) => "text" in part && part.text);

test("a session opens with all six kinds of Part, its transcript and its event count", async () => {
  const { store, session, stream } = setUp();
  stream.put("a", { type: "text", text: "Hel" });
  for (const piece of ["l", "o", " é😀"]) stream.append("a", piece);
  stream.put("b", { type: "reasoning", text: "Hm", providerData: { signature: "x" } });
  stream.tool("c", "read_file", { path: "a.c" }).finish({ success: true, summary: "ok" }, 100);
  stream.put("d", { type: "goal", title: "Goal", description: "", status: "completed" });
  stream.under("d").put("e", { type: "progress", message: "Half", current: 1, total: 2 });
  stream.put("f", { type: "todo", items: [{ id: "1", content: "x", status: "waiting", children: [] }] });
  session.saveTranscript([{ role: "user", text: "Hi" }]);
  session.flush();

  const opened = await store.open(session.id);
  expect(opened.state).toEqual(session.state);
  expect(texts(opened)[0]).toBe("Hello é😀");
  expect(opened.transcript).toEqual([{ role: "user", text: "Hi" }]);
});

test("a title holds no part of a key that it was cut inside", () => {
  expect(setUp(`${"word ".repeat(11)}sk-ant-${"a".repeat(40)}`).session.info.title).toMatch(/word \[redacted\]$/);
});

test("a session is still found when a password is also the name of its project's folder", async () => {
  rememberSecret("Project-Falcon");
  const store = new SessionStore(tempFolder(), "/work/Project-Falcon", () => {});
  const session = store.create("Hello");
  session.saveTranscript([]);
  session.flush();
  expect(await store.list()).toMatchObject([{ id: session.id }]);
});

test("compacting the transcript only adds to the file", async () => {
  const { store, session, file } = setUp();
  session.saveTranscript([{ role: "user", text: "the original words" }]);
  session.flush();
  const before = readFileSync(file, "utf8");
  session.saveTranscript([{ role: "user", text: "a summary" }]);
  session.flush();
  expect(readFileSync(file, "utf8").startsWith(before)).toBe(true);
  expect((await store.open(session.id)).transcript).toEqual([{ role: "user", text: "a summary" }]);
});

test("a file cut at any byte opens with every record before the cut, and takes more", async () => {
  const { store, session, stream, file } = setUp();
  const said = ["one", "twö", "three"];
  for (const text of said) stream.say(text);
  session.flush();
  const bytes = readFileSync(file);
  for (let length = 0; length <= bytes.length; length++) {
    writeFileSync(file, bytes.subarray(0, length));
    const whole =
      bytes
        .subarray(0, length + 1)
        .toString()
        .split("\n").length - 2;
    const opened = await store.open(session.id);
    new Stream(opened, { runId: "later", messageId: "reply" }).say("more");
    opened.flush();
    expect(texts(await store.open(session.id))).toEqual([...said.slice(0, Math.max(whole, 0)), "more"]);
  }
});

test("the history holds this project's used sessions, and neither children nor damaged files", async () => {
  const { folder, store, session, stream } = setUp("  Why does\nit crash? ");
  stream.tool("c", "grep_file", {}).finish({ success: true, summary: "found" }, 100);
  session.flush();
  store.create("never used");
  const other = new SessionStore(folder, "/other", () => {}).create("elsewhere");
  other.saveTranscript([]);
  other.flush();
  writeFileSync(path.join(folder, "damaged.jsonl"), "{");
  expect(await store.list()).toMatchObject([{ id: session.id, title: "Why does it crash?" }]);
});

test("a tool Part keeps a capped summary, and its child session the whole result", async () => {
  const { session, stream } = setUp();
  const summary = "line\n".repeat(100);
  const activity = stream.tool("c", "read_file", {});
  expect(activity.finish({ success: true, summary, data: { lines: 100 } }, 12)).toEqual({
    summary: "line\nline",
    hasMore: true,
  });
  session.flush();
  expect(JSON.stringify(session.snapshot())).not.toContain("lines");
  expect(await readToolOutput(session, activity.child.session.id)).toMatchObject({
    details: summary,
    data: { lines: 100 },
  });
  expect(await readToolOutput(session, `../${session.id}`)).toBeUndefined();
});

test.each([{ pid: 2 ** 30 }, { pid: process.pid, started: "in an earlier boot" }])(
  "a run whose process died opens as stopped (%#)",
  async (owner) => {
    const { store, session, stream } = setUp();
    session.emit({ type: "start", runId: "run", mode: "fuzz", title: "", ...owner });
    stream.tool("c", "build", {}).start();
    stream.put("t", { type: "todo", items: [{ id: "1", content: "x", status: "in_progress" }] });
    session.flush();
    expect((await store.open(session.id)).snapshot()).toMatchObject({
      status: "idle",
      parts: [{ state: "error" }, { items: [{ status: "cancelled" }] }],
    });
  },
);

test("another project's session is refused", async () => {
  const { folder, session, stream } = setUp();
  stream.say("private");
  session.flush();
  await expect(new SessionStore(folder, "/other", () => {}).open(session.id)).rejects.toThrow(/belongs to \/project/);
});

test("a session from a newer version is refused and left as it is", async () => {
  const { folder, store } = setUp();
  const content = '{"format":"faultline-session","version":2}\n{"type":"new"}';
  writeFileSync(path.join(folder, "future.jsonl"), content);
  await expect(store.open("future")).rejects.toThrow(/newer Faultline/);
  expect(readFileSync(path.join(folder, "future.jsonl"), "utf8")).toBe(content);
});

test("records that could not be written are kept until they can be", async () => {
  const { store, session, stream, file } = setUp();
  mkdirSync(file);
  stream.say("precious");
  expect(() => session.flush()).toThrow(/could not be saved.*FAULTLINE_HOME/);
  rmSync(file, { recursive: true });
  session.flush();
  expect(texts(await store.open(session.id))).toEqual(["precious"]);
});
