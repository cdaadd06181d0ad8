import { mkdir, readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import { afterAll, beforeAll, beforeEach, describe, expect, it } from "vitest";
import { type ScriptedModel, type ScriptedReply, scriptedModel } from "../support/scripted-model";
import { type CodeServer, startCodeServer, WHOLE_RUN } from "./support/code-server";
import { eventually } from "./support/eventually";
import { Workbench } from "./support/workbench";

const KEY = "key-for-the-scripted-model";
const QUESTION = "Where is a label extended?";

const STAGES = `stage:
  - name: notes
    desc: Take notes
    task: [Write them down]
    output_files: ["{OUT}/notes.md"]
    checker: [{ clss: HumanChecker }]
`;

let server: CodeServer;
let editor: Workbench;
let model: ScriptedModel;
/** What the model says next. A promise holds its reply back until the test has looked. */
const replies: (ScriptedReply | Promise<ScriptedReply>)[] = [];

beforeAll(async () => {
  model = await scriptedModel(() => replies.shift() ?? Promise.reject(new Error("no reply is left")));
  server = await startCodeServer();
  const workspace = await server.copyExamples();
  await mkdir(path.join(workspace, ".vscode"));
  const settings = { "faultline.verify.config": "flow.yaml", "faultline.verify.simulator": "icarus" };
  await writeFile(path.join(workspace, ".vscode/settings.json"), JSON.stringify(settings));
  await writeFile(path.join(workspace, "flow.yaml"), STAGES);
  editor = await Workbench.open(server, workspace);
  await editor.page.getByRole("tab", { name: "Faultline" }).click();
});

beforeEach(({ task, onTestFailed }) => onTestFailed(() => editor.keepPicture(task.name)));

afterAll(async () => {
  await server?.close();
  await model?.close();
});

function heldReply(): (reply: ScriptedReply) => void {
  let release!: (reply: ScriptedReply) => void;
  replies.push(new Promise((resolve) => (release = resolve)));
  return release;
}

async function describeServer(): Promise<void> {
  await editor.pick("Another server");
  await editor.answer("The server's address", model.baseUrl);
  await editor.answer("The API key", KEY);
  await editor.pick("scripted");
}

async function newChat(): Promise<void> {
  await editor.chat.getByRole("button", { name: "New Chat" }).click();
  await editor.chat.getByRole("heading", { name: "New chat" }).waitFor();
}

const button = (name: string | RegExp) => editor.chat.getByRole("button", { name });
const savedSettings = async () => {
  const files = ["User", "Machine"].map((scope) => path.join(server.folder, "data", scope, "settings.json"));
  return (await Promise.all(files.map((file) => readFile(file, "utf8").catch(() => "")))).join("\n");
};

// One window, in order, as one user would go through it.
describe("chat in VS Code", () => {
  it("offers Fuzz, Verify and Select Model while there is no model", async () => {
    const offers = editor.chat.getByRole("main").getByRole("button").locator("strong");
    await eventually(() => offers.allTextContents()).toEqual(["Fuzz a Function", "Verify a Module", "Select Model"]);
  });

  it("does not save a model that calls no tool", async () => {
    replies.push({ text: "Ready when you are." });
    await editor.chat.getByRole("main").getByRole("button", { name: "Select Model" }).click();
    await describeServer();
    await editor.notification("scripted was not selected").waitFor();
    expect(await savedSettings()).not.toContain("faultline.model");
  });

  it("saves a model that calls a tool, and keeps its key out of the settings", async () => {
    replies.push({ calls: [{ name: "ready" }] });
    await editor.notification("scripted was not selected").getByRole("button", { name: "Select Model" }).click();
    await describeServer();
    await button("scripted").waitFor();
    expect(await savedSettings()).toContain('"faultline.model": "openai/scripted"');
    expect(await savedSettings()).not.toContain(KEY);
  });

  it("streams a turn with all six kinds of Part", async () => {
    const plan = (status: string) => ({
      goal: { title: "Trace the label", description: "From the decoder down.", status },
      todos: [
        { content: "Search", status: "completed" },
        { content: "Read", status, children: [{ content: "Read the decoder", status }] },
      ],
      progress: { message: "Files read", current: status === "completed" ? 2 : 1, total: 2 },
    });
    replies.push({
      reasoning: "A search should find it.",
      calls: [
        { name: "update_plan", args: plan("in_progress") },
        { name: "grep_file", args: { pattern: "extend_label" } },
      ],
    });
    const release = heldReply();
    await editor.send(QUESTION);

    await editor.chat.getByText(`>>> ${QUESTION}`).waitFor();
    await editor.chat.getByRole("heading", { name: "in progress Trace the label" }).waitFor();
    await button("1/2 Read the decoder").waitFor();
    await editor.statusItem.getByText("1/2 Read the decoder").waitFor();
    await editor.tasks.getByRole("treeitem", { name: "Read the decoder, in progress" }).waitFor();
    expect(await button("Reasoning").getAttribute("aria-expanded")).toBe("false");

    replies.push({ text: "It is in sensor-log/sensor_log.c:23.\n\n```c\nreturn SENSOR_OK;\n```" });
    release({ calls: [{ name: "update_plan", args: plan("completed") }] });
    await editor.chat.locator(".hljs-keyword", { hasText: "return" }).waitFor();
    expect(await editor.chat.getByRole("progressbar", { name: "Files read" }).getAttribute("value")).toBe("2");
    await editor.chat.getByRole("region", { name: "Tasks" }).waitFor({ state: "hidden" });
    await editor.statusItem.waitFor({ state: "hidden" });
  });

  it("opens a tool call's details, and the file that the answer names", async () => {
    await button("done grep_file extend_label").click();
    await editor.chat.locator(".tool-output", { hasText: "static sensor_status extend_label" }).waitFor();
    await editor.chat.getByRole("link", { name: "sensor-log/sensor_log.c:23" }).click();
    await editor.waitForCursor("sensor_log.c", 23);
  });

  it("asks about a selection, with its unsaved text", async () => {
    await editor.page.keyboard.type("/* not saved */ ");
    await editor.page.keyboard.press("Shift+End");
    await editor.runCommand("Faultline: Ask About Selection");
    await editor.chat.locator(".attachment", { hasText: "sensor_log.c:23" }).waitFor();
    replies.push({ text: "It appends to the label." });
    await editor.send("What does this do?");

    await editor.chat.getByText("It appends to the label.").waitFor();
    expect(model.requests.at(-1)?.messages.at(-1)?.content).toContain("23\t/* not saved */ static sensor_status");
    await editor.runCommand("File: Revert File");
  });

  it("has the conversation, its tasks and the key after a reload", async () => {
    await editor.reload();
    await editor.chat.getByText("It appends to the label.").waitFor();
    await editor.tasks.getByRole("treeitem", { name: "Read the decoder, done" }).waitFor();

    replies.push({ text: "Still here." });
    await editor.send("And now?");
    await editor.chat.getByText("Still here.").waitFor();
    expect(JSON.stringify(model.requests.at(-1))).toContain(QUESTION);
    expect(new Set(model.authorizations)).toEqual(new Set([`Bearer ${KEY}`]));
  });

  it("shows hostile text as text", async () => {
    await newChat();
    const script = "<script>document.body.remove()</script>";
    const image = `<img src="${model.baseUrl}/a.png" onerror="document.body.remove()">`;
    const links = `[run](command:workbench.action.reloadWindow) [go](javascript:alert(1)) ![b](${model.baseUrl}/b.png)`;
    replies.push({ text: [script, image, links, "The end."].join("\n\n") });
    await editor.send("<b>bold?</b>");

    const log = editor.chat.getByRole("log");
    await log.getByText("The end.").waitFor();
    const text = await log.textContent();
    for (const literal of ["<b>bold?</b>", script, "onerror=", "[run](command:"]) expect(text).toContain(literal);
    expect(await log.locator(`b, img, script, a:not([href^="${model.baseUrl}"])`).count()).toBe(0);
  });

  it("does not send on Shift+Enter, or on the Enter that ends an IME composition", async () => {
    const input = editor.chat.getByRole("textbox", { name: "Message" });
    await input.fill("にほん");
    await input.dispatchEvent("keydown", { key: "Enter", isComposing: true });
    await input.press("Shift+Enter");
    expect(await input.inputValue()).toBe("にほん\n");
  });

  it("shows a retry, and stops while it waits", async () => {
    replies.push({ error: { status: 429, message: "Slow down", headers: { "retry-after": "50" } } });
    await editor.send("Once more");
    await editor.chat.locator(".run-status.retry", { hasText: "50" }).waitFor();
    await button("Stop").click();
    await button(/^Send$/).waitFor();
    expect(await editor.chat.getByRole("status").textContent()).toBe("");
  });

  it("shows an error once, with the command that mends it", async () => {
    replies.push({ error: { status: 401, message: "Bad key" } });
    await editor.send("And again");
    await editor.chat.getByRole("alert").getByRole("button", { name: "Select Model" }).waitFor();
    expect(await editor.notification("Bad key").count()).toBe(0);
  });

  it("opens an earlier chat from the history", async () => {
    await button("History").click();
    await editor.pick(QUESTION);
    await editor.chat.getByText("Still here.").waitFor();
    expect(await editor.chat.getByText("The end.").count()).toBe(0);
  });

  it("verifies with the model under the workspace's stages, until the user approves", async () => {
    const complete = { name: "Complete" };
    const write = { name: "WriteTextFile", args: { path: "verification/token_bucket/notes.md", content: "Notes" } };
    replies.push({ calls: [write, complete] }, { calls: [complete] });
    await editor.openFile("token_bucket.sv");
    await editor.rightClick(editor.editorLine("assign"), "Verify This Module");

    const question = editor.chat.getByRole("article", { name: "Human check: Take notes" });
    await editor.tasks.getByRole("treeitem", { name: /Take notes, waiting/ }).waitFor(WHOLE_RUN);
    await question.getByRole("textbox").fill("Mention the drain");
    await question.getByRole("button", { name: "Reject" }).click();
    await eventually(() => model.requests.at(-1)?.messages.at(-1)?.content).toContain("Mention the drain");
    await question.getByRole("button", { name: "Approve" }).click();
    await editor.tasks.getByRole("treeitem", { name: /Take notes, done/ }).waitFor();
  });
});
