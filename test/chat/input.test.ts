import { existsSync, readdirSync, readFileSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { parseJob } from "../../src/chat/input/job-arguments";
import { lastText } from "../agent/test-agent";
import { testApp } from "../app/test-app";
import { tempFolder } from "../support/temp-workspace";
import { testRun } from "../support/test-run";
import { actingChat, edit } from "./acting";

const FILES = {
  "src/sum.c": "int one(void) { return 1; }\nint sum(int a, int b) {\n  return a + b;\n}\n",
  "my notes.md": "Remember the milk.",
  "top.v": "module blink(input clk);\nendmodule\n",
  ".env": "KEY=canary",
};

test("mentions bring their code and problems along, and any other @ stays text", async () => {
  const chat = await actingChat(FILES, {
    diagnostics: async () =>
      ["src/sum.c", ".env", "../elsewhere.c"].map((file) => ({
        file: chat.at(file),
        line: 3,
        severity: "error",
        message: `bad ${file}`,
      })),
  });
  await chat.say('Why (@src/sum.c#sum), @"my notes.md" and @problems? See always @(posedge clk), @param, me@top.v.');
  const sent = lastText(chat.model.requests[0]);
  expect(sent.match(/about `.*`/g)).toEqual([
    "about `src/sum.c:2-4`",
    "about `my notes.md`",
    "about `the editor's problems`",
  ]);
  expect(sent).toMatch(/3\t {2}return a \+ b;[\s\S]*milk[\s\S]*```\nsrc\/sum.c:3: error: bad src\/sum.c\n```$/);
  await expect(chat.say("And @.env")).rejects.toThrow(/withheld/);
  await expect(chat.say("And @src/sum.c#two")).rejects.toThrow(/does not define two/);
  expect(await chat.app.mentions("file", "SU")).toMatchObject([{ name: "src/sum.c" }]);
  expect(await chat.app.mentions("file", "env")).toEqual([]);
  expect(await chat.app.mentions("symbol", "bli")).toMatchObject([{ name: "top.v#blink" }]);
});

test("/fuzz and /verify take a file, a name, a mention or the selection", async () => {
  const run = testRun(tempFolder(FILES));
  const fuzz = async (args: string, selection?: { file: string; startLine: number }) =>
    (await parseJob(run, "fuzz", args, selection)).request;
  expect(await fuzz('"a b.c" parse --time 5')).toEqual({ file: "a b.c", function: "parse", time: 5 });
  expect(await fuzz("sum")).toEqual({ file: "src/sum.c", function: "sum" });
  expect(await fuzz("@src/sum.c#one")).toEqual({ file: "src/sum.c", function: "one" });
  expect(await fuzz("", { file: "src/sum.c", startLine: 3 })).toEqual({ file: "src/sum.c", function: ":3" });
  expect((await parseJob(run, "verify", "blink", undefined)).request).toEqual({ source: "top.v", top: "blink" });
  for (const args of ["", "a.c f --time soon", "a.c --fast", "a b c"])
    await expect(fuzz(args)).rejects.toThrow(/Say what to fuzz/);
  await expect(fuzz("blink")).rejects.toThrow(/neither a file nor a function/);
});

test("/search and /compact need no model, and an unknown command lists the others", async () => {
  const { app } = testApp(tempFolder(FILES));
  const { text, sessionId } = await app.ask({ text: "/search sum" });
  expect(text).toContain("src/sum.c:2-4");
  expect((await app.ask({ text: "/compact" }, { sessionId })).text).toMatch(/would free nothing/);
  await expect(app.ask({ text: "/fuz sum" })).rejects.toThrow(/no command \/fuz. Use one of \/fuzz/);
  await expect(app.ask({ text: "/fix" })).rejects.toThrow(/no finding to fix/);
  await expect(app.ask({ text: "/usr/include is what?" })).rejects.toThrow(/needs a model/);
});

test("/compact puts a summary in the conversation's place, and the meter falls", async () => {
  const chat = await actingChat(FILES);
  const { sessionId } = await chat.say("Tell me", { text: "many words ".repeat(500) });
  const before = (await chat.app.session(sessionId)).context;
  await chat.say("/compact", { text: "A summary." });
  const after = await chat.app.session(sessionId);
  expect(before).toEqual({ tokens: expect.any(Number), window: 128_000 });
  expect(after.context?.tokens).toBeLessThan((before?.tokens ?? 0) - 1500);
  expect(JSON.stringify(after.parts)).toContain("many words");
  await chat.say("Next");
  expect(JSON.stringify(chat.model.requests.at(-1)?.messages.slice(1))).toMatch(/^(?!.*many words).*A summary.*Next/);
});

test("a message that is edited and sent again rewinds the model, and cuts nothing that is stored", async () => {
  const chat = await actingChat(FILES);
  await chat.say("First", { text: "One." });
  const { parts, sessionId } = await chat.say("Secnod", { text: "Pardon?" });
  await chat.say("Third", { text: "Three." });
  const file = path.join(process.env.FAULTLINE_HOME ?? "", "sessions", `${sessionId}.jsonl`);
  const stored = readFileSync(file, "utf8");
  await chat.app.ask({ text: "Second", replaces: parts[0]?.runId }, { sessionId });
  expect(
    chat.model.requests
      .at(-1)
      ?.messages.slice(1)
      .map(({ content }) => content),
  ).toEqual(["First", "One.", "Second"]);
  expect(readFileSync(file, "utf8").startsWith(stored)).toBe(true);
});

test("the history can be searched, renamed, exported and deleted", async () => {
  const chat = await actingChat(FILES);
  const { app } = chat;
  const other = await app.ask({ text: "Something else" });
  const { sessionId } = await chat.say(
    "Change it",
    { calls: [edit("my notes.md", "milk", "eggs")] },
    { text: "A Zebra did it." },
  );
  expect(await app.searchSessions("zebra change")).toMatchObject([
    { id: sessionId, excerpt: expect.stringContaining("Zebra") },
  ]);

  await app.renameSession(sessionId, " Shopping\nlist ");
  await expect(app.renameSession(sessionId, " ")).rejects.toThrow(/empty/);
  expect((await app.sessions()).map(({ title }) => title).sort()).toEqual(["Shopping list", "Something else"]);
  expect(await app.exportSession(sessionId)).toMatch(
    /^# Shopping list\n\n## You\n\n```\nChange it[\s\S]*Accepted\n\n```diff\n[\s\S]*\+Remember the eggs[\s\S]*Zebra did it.\n$/,
  );

  await app.deleteSession(sessionId);
  await expect(app.deleteSession("..")).rejects.toThrow(/no session/);
  expect(readdirSync(path.join(process.env.FAULTLINE_HOME ?? "", "sessions"))).toEqual([`${other.sessionId}.jsonl`]);
  expect(existsSync(chat.at("my notes.md"))).toBe(true);
});
