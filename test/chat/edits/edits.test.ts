import {
  chmodSync,
  chownSync,
  existsSync,
  linkSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { createApp } from "../../../src/app";
import { CancelledError } from "../../../src/protocol/errors";
import { tempFolder } from "../../support/temp-workspace";
import { testHost } from "../../support/test-run";
import { actingChat, create, edit } from "../acting";

const decisions = (parts: { view?: object | undefined }[]) =>
  parts.flatMap(({ view }) => (view && "decision" in view ? view.decision : []));

test("an accepted edit is shown as a diff under its call, and keeps the file's permissions and owner", async () => {
  const chat = await actingChat({ "run me.sh": "one\r\ntwo\r\n" });
  // As in a container, where Faultline is root and the files are not.
  if (process.getuid?.() === 0) chownSync(chat.at("run me.sh"), 1234, 4321);
  chmodSync(chat.at("run me.sh"), 0o775);
  const { uid, gid, mode } = statSync(chat.at("run me.sh"));
  const { told, parts, sessionId } = await chat.act(edit("run me.sh", "two", "2"), create("new/b.c", "b\n"));
  expect(told).toEqual(["Edited run me.sh (+1 −1).", "Created new/b.c (+1 −0)."]);
  expect([chat.read("run me.sh"), chat.read("new/b.c")]).toEqual(["one\r\n2\r\n", "b\n"]);
  expect(statSync(chat.at("run me.sh"))).toMatchObject({ uid, gid, mode });
  expect(chat.user.asked[0]).toMatchObject({ kind: "edit", detail: "@@ -1,2 +1,2 @@\n one\n-two\n+2" });
  const card = parts.find(({ view }) => view?.kind === "edit");
  expect(card).toMatchObject({ id: chat.user.asked[0]?.card?.partId, parentId: parts[0]?.id });
  expect(await chat.app.editTexts(sessionId, card?.id ?? "")).toMatchObject({
    before: "one\ntwo\n",
    after: "one\n2\n",
  });
});

test("an edit that is rejected, unanswered or stopped changes nothing", async () => {
  const chat = await actingChat({ "a.c": "old\n" });
  chat.user.answer = () => ({ answer: "rejected", comment: "Keep it." });
  const rejected = await chat.act(edit("a.c", "old", "new"));
  expect([rejected.told[0], rejected.unfinished]).toEqual([expect.stringMatching(/refused.*Keep it\./), undefined]);
  chat.user.answer = () => ({ answer: "unanswered" });
  expect((await chat.act(edit("a.c", "old", "new"))).unfinished).toMatch(/nobody approved it: Edit a.c.*--yes/);
  chat.user.answer = () => {
    void chat.app.stop();
    return { answer: "approved" };
  };
  await expect(chat.act(edit("a.c", "old", "new"))).rejects.toThrow(CancelledError);
  expect(chat.read("a.c")).toBe("old\n");
  expect(decisions((await chat.app.session(rejected.sessionId)).parts)).toEqual(["rejected", "unanswered", "failed"]);
});

test("a file that is changed, made or typed in while the question waits is left alone", async () => {
  const unsaved = new Map<string, string>();
  const chat = await actingChat({ "a.c": "old\n", "c.c": "old\n" }, { unsavedBuffers: () => unsaved });
  chat.user.answer = ({ title }) => {
    const file = chat.at(title.split(" ")[1] ?? "");
    if (title.endsWith("c.c")) unsaved.set(file, "typed");
    else writeFileSync(file, "old\nmine\n");
    return { answer: "approved" };
  };
  const { told, parts } = await chat.act(edit("a.c", "old", "new"), create("b.c", "new"), edit("c.c", "old", "new"));
  expect(told).toEqual(
    [/changed while/, /changed while/, /unsaved changes/].map((text) => expect.stringMatching(text)),
  );
  expect(["a.c", "b.c", "c.c"].map(chat.read)).toEqual(["old\nmine\n", "old\nmine\n", "old\n"]);
  expect(decisions(parts)).toEqual(["failed", "failed", "failed"]);
});

test("what may not be edited is refused before anybody is asked", async () => {
  const outside = tempFolder({ "out.c": "x" });
  const chat = await actingChat({
    "a.c": "x",
    "locked.c": "x",
    "image.bin": new Uint8Array([0, 1, 0, 0, 2]),
    ".env": "x",
    ".git/config": "x",
    ".faultline/findings/f/input": "x",
    "verification/top/dut.yaml": "x",
  });
  chmodSync(chat.at("locked.c"), 0o444);
  symlinkSync(outside, chat.at("away"));
  symlinkSync("a.c", chat.at("alias.c"));
  symlinkSync("nowhere.c", chat.at("dangling.c"));
  const cases = [
    [edit(path.join(outside, "out.c"), "x", "y"), /outside the workspace/],
    [create("../up.c", "y"), /outside the workspace/],
    [create("away/new.c", "y"), /outside the workspace/],
    [edit("alias.c", "x", "y"), /through a link. Name the file itself: a.c/],
    [create("dangling.c", "y"), /through a link/],
    [edit(".env", "x", "y"), /withheld/],
    [create(".git/hooks/pre-commit", "y"), /withheld|own/],
    [edit(".faultline/findings/f/input", "x", "y"), /Faultline's own/],
    [create(".FAULTLINE/config.yaml", "y"), /Faultline's own/],
    [create(".faultlineignore", "y"), /Faultline's own/],
    [create("verification/top/tests/conftest.py", "y"), /Faultline's own/],
    [edit("locked.c", "x", "y"), /read-only/],
    [edit("image.bin", "x", "y"), /binary/],
    [edit("missing.c", "x", "y"), /create_file/],
    [create("a.c", "y"), /exists/],
    [create("b\u202e.c", "y"), /invisible/],
  ] as const;
  const { told } = await chat.act(...cases.map(([call]) => call));
  expect(told).toEqual(cases.map(([, why]) => expect.stringMatching(why)));
  expect(chat.user.asked).toEqual([]);
});

test("code that is moved to another file does not take the mark of a secret in the secret's place", async () => {
  const chat = await actingChat({ "a.c": `char *key = "ghp_${"a1".repeat(18)}";\n` });
  const marked = 'char *key = "[redacted]";\n';
  expect((await chat.act(create("own words.c", marked))).told).toEqual([expect.stringMatching(/^Created/)]);
  const { told } = await chat.act({ name: "read_file", args: { path: "a.c" } }, create("b.c", marked));
  expect(told).toEqual([expect.stringContaining(marked.trim()), expect.stringMatching(/stands for a secret/)]);
  expect(existsSync(chat.at("b.c"))).toBe(false);
});

test("an edit does not reach another name of the same file", async () => {
  const outside = path.join(tempFolder({ "out.c": "x" }), "out.c");
  const chat = await actingChat({});
  linkSync(outside, chat.at("in.c"));
  await chat.act(edit("in.c", "x", "y"));
  expect([chat.read("in.c"), readFileSync(outside, "utf8")]).toEqual(["y", "x"]);
});

test("undo takes back one whole turn at a time, byte for byte, after a restart and with no model", async () => {
  const original = Buffer.from("\xe9 one\r\ntwo\n", "latin1");
  const chat = await actingChat({ "a.c": original });
  await chat.act(edit("a.c", "one", "1"), edit("a.c", "two", "2"), create("b.c", "b"));
  await chat.act(edit("b.c", "b", "B"));

  const restarted = createApp(testHost(chat.root));
  await restarted.ask({ text: "/undo" }, chat.session);
  expect(chat.read("b.c")).toBe("b");
  expect((await restarted.ask({ text: "/undo" }, chat.session)).text).toBe("Undid the edits of `a.c`, `b.c`.");
  expect([readFileSync(chat.at("a.c")), existsSync(chat.at("b.c"))]).toEqual([original, false]);
  await expect(restarted.ask({ text: "/undo" }, chat.session)).rejects.toThrow(/no edits to undo/);
  await restarted.dispose();
  await chat.say("And now?");
  expect(JSON.stringify(chat.model.requests.at(-1))).toContain("Undid the edits");
});

test("undo leaves a file that was changed since, between two edits or in the editor, and can be tried again", async () => {
  const unsaved = new Map<string, string>();
  const files = { "since.c": "a\n", "between.c": "a\n", "typed.c": "a\n", "plain.c": "a\n" };
  const chat = await actingChat(files, { unsavedBuffers: () => unsaved });
  const changeByHand = () => writeFileSync(chat.at("between.c"), "b\nmine\n");
  chat.user.answer = ({ title }) => {
    if (title.endsWith("typed.c")) changeByHand();
    return { answer: "approved" };
  };
  await chat.act(...Object.keys(files).map((file) => edit(file, "a", "b")), edit("between.c", "b", "c"));
  writeFileSync(chat.at("since.c"), "mine\n");
  unsaved.set(chat.at("typed.c"), "typed");

  const { unfinished } = await chat.say("/undo");
  expect(unfinished).toMatch(/since.c has changed.*between.c has changed.*typed.c has unsaved/);
  expect(Object.keys(files).map(chat.read)).toEqual(["mine\n", "c\nmine\n", "b\n", "a\n"]);
  unsaved.clear();
  await chat.say("/undo");
  expect(chat.read("typed.c")).toBe("a\n");
});
