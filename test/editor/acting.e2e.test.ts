import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, beforeEach, describe, expect, it } from "vitest";
import { command, edit } from "../chat/acting";
import { type ScriptedModel, type ScriptedReply, scriptedModel } from "../support/scripted-model";
import { type CodeServer, startCodeServer } from "./support/code-server";
import { eventually } from "./support/eventually";
import { Workbench } from "./support/workbench";

const SIDEBAR_WIDTH = 280;
const SUM = `#include <stddef.h>
#include <stdint.h>
int sum_bytes(const uint8_t *data, size_t size) {
  int sum = 0;
  for (size_t at = 0; at <= size; at++) sum ^= data[at];
  return sum;
}
`;

let server: CodeServer;
let editor: Workbench;
let model: ScriptedModel;
let workspace: string;
const replies: (ScriptedReply | Promise<ScriptedReply>)[] = [];

const configure = (theme: string) =>
  server.configure({
    "faultline.model": "openai/scripted",
    "faultline.baseUrl": model.baseUrl,
    "faultline.models.fuzz": "none",
    "faultline.fuzz.time": 2,
    "workbench.colorTheme": theme,
  });

beforeAll(async () => {
  model = await scriptedModel(() => replies.shift() ?? Promise.reject(new Error("no reply is left")));
  server = await startCodeServer();
  await configure("Default Light Modern");
  workspace = await server.copyExamples();
  writeFileSync(path.join(workspace, "sum.c"), SUM);
  writeFileSync(path.join(workspace, "broken.json"), '{ "a": }\n');
  editor = await Workbench.open(server, workspace);
  await editor.page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await editor.page.getByRole("tab", { name: "Faultline" }).click();
  // As it loads, the page takes the keyboard, which would close a quick pick.
  await input().waitFor();
  await editor.resizeSidebar(SIDEBAR_WIDTH);
});

beforeEach(({ task, onTestFailed }) => onTestFailed(() => editor.keepPicture(task.name)));

afterAll(async () => {
  await server?.close();
  await model?.close();
});

const input = () => editor.chat.getByRole("textbox", { name: "Message" });
const button = (name: string) => editor.chat.getByRole("button", { name, exact: true });
const card = (name: string | RegExp) => editor.chat.getByRole("article", { name });
const said = (text: string) => editor.chat.getByRole("log").getByText(text).last().waitFor();
const sum = () => readFileSync(path.join(workspace, "sum.c"), "utf8");
const lastSent = () => model.requests.at(-1)?.messages.at(-1)?.content;

/** Keeps a picture for people to look at, and checks that nothing is wider than the view or lacks a name. */
async function look(name: string): Promise<void> {
  await editor.keepPicture(name, "editor-pictures");
  const faults = await editor.chat.locator("body").evaluate((body) => {
    const controls = [...body.querySelectorAll("button, textarea")];
    return [
      ...[...controls, ...body.querySelectorAll(".card")].filter(
        (each) => each.getBoundingClientRect().right > body.clientWidth,
      ),
      ...controls.filter((each) => !each.textContent?.trim() && !each.ariaLabel),
    ].map((each) => each.outerHTML);
  });
  expect(faults).toEqual([]);
}

// One window, in order, as one user would go through it.
describe("a chat that acts, in VS Code", () => {
  it("completes mentions by keyboard, and sends their code, the selection and the problems", async () => {
    await editor.openFile("broken.json");
    await editor.page.locator(".squiggly-error").waitFor();
    await input().pressSequentially("Explain @sum");
    await editor.chat.getByRole("option", { name: "sum_bytes" }).waitFor();
    await look("mentions");
    await input().press("ArrowDown");
    await input().press("Enter");
    await input().pressSequentially("with @prob");
    await editor.chat.getByRole("option", { name: "problems", selected: true }).waitFor();
    await input().press("Tab");
    await input().pressSequentially("and @selection");
    expect(await input().inputValue()).toBe("Explain @sum.c#sum_bytes with @problems and @selection");

    replies.push({ text: "It folds bytes.\n\n```c\nsum ^= data[at];\n```" });
    await input().press("Enter");
    await said("sum ^= data[at];");
    expect(lastSent()).toMatch(/1\t\{ "a": \}[\s\S]*`sum.c:3-7`[\s\S]*broken.json:1: error/);
    await editor.chat.getByRole("img", { name: /^[1-9][\d,]* tokens used. The context is [1-9]% full/ }).waitFor();
    await button("Copy the code").press("Enter");
    await eventually(() => editor.page.evaluate(() => navigator.clipboard.readText())).toBe("sum ^= data[at];");
  });

  it("queues what is typed while it works, and sends an edited message in the old one's place", async () => {
    let release!: (reply: ScriptedReply) => void;
    replies.push(
      new Promise((resolve) => (release = resolve)),
      { text: "Answer to the typo." },
      { text: "Answer three." },
    );
    await editor.send("Question two");
    await editor.send("Qeustion three");
    await editor.chat.getByRole("list", { name: "Queued messages" }).getByText("Qeustion three").waitFor();
    await look("queue");
    release({ text: "Answer two." });
    await said("Answer to the typo.");

    await input().press("ArrowUp");
    await eventually(() => input().inputValue()).toBe("Qeustion three");
    await editor.send("Question three");
    await said("Answer three.");
    expect(JSON.stringify(model.requests.at(-1))).toMatch(/^(?!.*Qeustion).*Answer two/);
    await editor.chat.locator(".replaced", { hasText: "Answer to the typo." }).waitFor();
  });

  it("asks before a command, and remembers Always", async () => {
    replies.push(
      { calls: [command("wc -l sum.c")] },
      { calls: [command("wc -l sum.c"), command("rm sum.c")] },
      { text: "Seven." },
    );
    await editor.send("Count the lines");
    await button("Always").waitFor();
    await look("command");
    await button("Always").press("Enter");
    await card("Run a command").filter({ hasText: "rm sum.c" }).getByRole("button", { name: "Skip" }).click();
    await said("Seven.");
    expect(JSON.stringify(model.requests.at(-1)?.messages.slice(-2))).toMatch(/7 sum.c.*refused/);
  });

  it("fuzzes by command, and fixes the finding from its card, with a diff and a verdict", async () => {
    await configure("Default Dark Modern");
    await button("New Chat").click();
    await editor.chat.getByRole("heading", { name: "New chat" }).waitFor();
    await input().pressSequentially("/fu");
    await editor.chat.getByRole("option", { name: "/fuzz" }).waitFor();
    await input().press("Enter");
    await input().pressSequentially("sum_bytes");
    await input().press("Enter");
    await card("Bug found").waitFor();
    await button("Send").waitFor();

    replies.push({ calls: [edit("sum.c", "at <= size", "at < size")] }, { text: "The loop now ends in time." });
    await button("Fix This Finding").click();
    await card("Edit sum.c").getByRole("button", { name: "Open the diff" }).click();
    await editor.page.locator(".monaco-diff-editor .line-insert").first().waitFor();
    await look("edit");
    expect(sum()).toBe(SUM);
    await button("Accept").press("Enter");
    await card(/^Fixed: heap-buffer-overflow/).waitFor();
    await look("verdict");
    expect(sum()).toContain("at < size");
  });

  it("undoes the turn after a reload, which withdraws the verdict", async () => {
    await editor.reload();
    await button("Undo this turn's edits").click();
    await card(/^Not proven/).waitFor();
    await card("Edit sum.c").getByText("Undone").waitFor();
    expect(sum()).toBe(SUM);
  });

  it("finds a chat by its text, and renames, exports and deletes it", async () => {
    const row = (text: string) => editor.page.locator(".quick-input-list .monaco-list-row", { hasText: text });
    const act = async (text: string, action: string) => {
      await row(text).hover();
      await row(text).getByRole("button", { name: action }).click();
    };
    await button("History").click();
    await row("Explain").waitFor();
    await editor.page.locator(".quick-input-box input").fill("typo");
    await act("Answer to the typo", "Rename");
    await editor.answer("Enter", "Folding");
    await act("Folding", "Export as Markdown");
    await editor.editorLine("Folding").waitFor();
    await button("History").click();
    await act("Folding", "Delete");
    await editor.page.getByRole("dialog").getByRole("button", { name: "Delete" }).click();
    await row("Fuzz sum_bytes").waitFor();
    expect(await row("Folding").count()).toBe(0);
  });
});
