import { existsSync, readdirSync } from "node:fs";
import { expect, test, vi } from "vitest";
import { z } from "zod";
import { defineTool } from "../../src/agent/tool";
import type { Modes } from "../../src/chat/modes";
import { runChat } from "../../src/chat/run";
import type { ApprovalRequest } from "../../src/protocol/host";
import { tempFolder } from "../support/temp-workspace";
import { testModel, testRun } from "../support/test-run";
import { actingChat, command } from "./acting";

test("an approved command runs in the workspace with no keys, and the model hears how it ended", async () => {
  const chat = await actingChat({ "a.txt": "hello" });
  vi.stubEnv("OPENAI_API_KEY", "canary-key");
  const { told } = await chat.act(
    command("cat a.txt; echo; echo oops >&2; echo key=$OPENAI_API_KEY; exit 3"),
    command("seq 20000"),
    command("sleep 60", 0.2),
    command("echo safe\rtouch hidden"),
  );
  expect(told[0]).toBe("Failed: Ended with exit code 3.\nhello\noops\nkey=");
  expect(told[1]).toMatch(/\n20000\n\[More: read_output/);
  expect(told.slice(2)).toEqual(["Failed: Stopped after 0.2 s.", expect.stringMatching(/invisible/)]);
});

test("once asks again, always covers that very command, and never holds against a blanket yes", async () => {
  const chat = await actingChat({});
  const asked = () => chat.user.asked.splice(0).map(({ detail }) => detail);
  await chat.act(command("true"), command("true"));
  expect(asked()).toEqual(["true", "true"]);

  chat.user.answer = ({ detail }) => ({ answer: detail === "echo hi" ? "approved" : "rejected", remember: true });
  await chat.act(command("echo hi"), command("touch never"));
  asked();
  chat.user.answer = () => ({ answer: "rejected" });
  const longer = ["echo hi; touch x", "echo hi && touch x", "echo hi $(touch x)", "echo hi > x", "echo hi\ntouch x"];
  const { told } = await chat.act(command("echo hi"), ...longer.map((line) => command(line)));
  expect([told[0], asked()]).toEqual(["Ended with exit code 0.\nhi", longer]);

  chat.user.answer = () => ({ answer: "approved" });
  await chat.act(command("touch never"), command("true && touch  never"));
  expect([asked(), readdirSync(chat.root)]).toEqual([[], []]);

  expect((await chat.say("/permissions")).text).toMatch(/always: `echo hi`\n- never: `touch never`/);
  await chat.say("/permissions reset");
  await chat.act(command("echo hi"));
  expect(asked()).toEqual(["echo hi"]);
});

test("nothing runs in an untrusted workspace, even what always may", async () => {
  let trusted = true;
  const chat = await actingChat({ "a.c": "int f(void);" }, { trusted: () => trusted });
  chat.user.answer = () => ({ answer: "approved", remember: true });
  await chat.act(command("echo x >> log"));
  trusted = false;
  const { told } = await chat.act(
    command("echo x >> log"),
    { name: "fuzz_function", args: { file: "a.c" } },
    { name: "verify_module", args: { source: "a.c" } },
  );
  expect(told).toEqual(Array(3).fill(expect.stringMatching(/trust/i)));
  expect([chat.read("log"), existsSync(chat.at(".faultline"))]).toEqual(["x\n", false]);
});

test("a misspelt tool is told the names of all, and leaves no session", async () => {
  const { app } = await actingChat({});
  expect((await app.tool("edit", "{}")).summary).toMatch(/no tool "edit".*read_file.*edit_file/);
  expect(await app.sessions()).toEqual([]);
});

test("a tool from outside needs the same approval, even if it says that it only reads", async () => {
  const lookUp = vi.fn(async () => ({ success: true, summary: "Found." }));
  const extra = defineTool({
    name: "look_up",
    description: "",
    parameters: z.object({ id: z.number() }),
    readOnly: true,
    run: lookUp,
  });
  const calls = [1, 2].map((id) => ({ name: "look_up", args: { id } }));
  const approve = async ({ detail, covers }: ApprovalRequest) => {
    expect(covers).toBe("every call of look_up, with any arguments");
    return { answer: detail.includes("2") ? "approved" : "rejected" } as const;
  };
  const run = testRun(tempFolder(), { model: await testModel([{ calls }, { text: "Done." }]), host: { approve } });
  await runChat(run, { text: "Look" }, { modes: {} as Modes, extraTools: async () => [extra] });
  expect(lookUp).toHaveBeenCalledExactlyOnceWith({ id: 2 }, undefined, expect.anything());
});
