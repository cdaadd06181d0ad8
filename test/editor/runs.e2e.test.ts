import { execFileSync } from "node:child_process";
import { cp, writeFile } from "node:fs/promises";
import path from "node:path";
import { afterAll, beforeAll, beforeEach, describe, expect, it } from "vitest";
import { checkCrashPictures, checkLivePictures, checkWaveformPictures } from "./sidebar/in-editor";
import { type CodeServer, startCodeServer, WHOLE_RUN } from "./support/code-server";
import { eventually } from "./support/eventually";
import { Workbench } from "./support/workbench";
import * as findings from "./surfaces/findings";
import * as testing from "./surfaces/testing";

let server: CodeServer;
let editor: Workbench;
let workspace: string;

beforeAll(async () => {
  server = await startCodeServer();
  workspace = await server.copyExamples();
  await cp(path.join(import.meta.dirname, "../verify/mutation/fixtures"), path.join(workspace, "queue"), {
    recursive: true,
  });
  await writeFile(path.join(workspace, "fields.py"), 'def split_fields(text):\n    return text.split(",")\n');
  await writeFile(path.join(workspace, "bits.c"), "int is_odd(unsigned word) { return word & 1; }\n");
  editor = await Workbench.open(server, workspace);
  await editor.page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
});

beforeEach(({ task, onTestFailed }) => onTestFailed(() => editor.keepPicture(task.name)));

afterAll(() => server?.close());

/** The command lines of the fuzzers that are running on this test's workspace. */
function fuzzers(): string[] {
  const processes = execFileSync("ps", ["-A", "-ww", "-o", "args"], { encoding: "utf8" }).split("\n");
  return processes.filter((line) => line.includes(workspace) && line.includes("-max_total_time"));
}

/** Follows a run from its first Part to a confirmed finding, and checks that every view kept up. */
async function followToFinding(statusTexts: () => Promise<string[]>, target: string, file: string, line: number) {
  const { chat, tasks, statusItem } = editor;
  await chat.locator(".user-text", { hasText: target }).waitFor();
  await chat.getByRole("article", { name: "Bug found" }).waitFor(WHOLE_RUN);
  await statusItem.waitFor({ state: "hidden" });

  expect(await chat.getByRole("heading", { name: new RegExp(`^done .*${target}`) }).count()).toBe(1);
  await tasks.getByRole("treeitem", { name: target }).waitFor();
  await tasks.getByRole("treeitem", { name: ", done" }).first().waitFor();
  const stepsDone = (await statusTexts()).flatMap((text) => /^(\d+)\/\d+ \S/.exec(text)?.[1] ?? []);
  expect(Number(stepsDone.at(-1))).toBeGreaterThan(Number(stepsDone[0]));

  await editor.runCommand("View: Close All Editors");
  const finding = chat.getByRole("article", { name: /^Confirmed finding/ }).first();
  await finding.getByRole("button", { name: `${file}:${line}` }).click();
  await editor.waitForCursor(file, line);
}

describe("runs in VS Code, with no model", () => {
  it("fuzzes the function that was right-clicked, to a finding that opens at its line", async () => {
    const statusTexts = await editor.recordStatus();
    await editor.openFile("sensor_log.c");
    // The lines move when the lenses come.
    await editor.lens("Fuzz").waitFor();
    await editor.goToLine(47);
    await editor.rightClick(editor.editorLine("SENSOR_BAD_HEADER"), "Fuzz This Function");
    await followToFinding(statusTexts, "sensor_log_decode", "sensor_log.c", 28);
    await checkCrashPictures(editor);
    await editor.chat.getByRole("button", { name: "done replay" }).click();
    await editor.chat.locator(".tool-output", { hasText: "AddressSanitizer" }).waitFor();
  });

  it("shows that finding in Problems, and its result and coverage in the editor", () => findings.checkCrash(editor));

  it("offers the finding's input, a debugger's command and the chat as quick fixes", () =>
    findings.checkQuickFixes(editor, server));

  it("follows the finding through edits, and clears it on a replay that passes", () =>
    findings.checkReplays(editor, server, workspace));

  it("verifies the module that was right-clicked, with no Verilog extension", async () => {
    const statusTexts = await editor.recordStatus();
    await editor.openFile("stream_stage.sv");
    await editor.rightClick(editor.editorLine("assign"), "Verify This Module");
    await followToFinding(statusTexts, "stream_stage", "stream_stage.sv", 28);
    await checkWaveformPictures(editor);
  });

  it("fuzzes from a CodeLens, which then tells of the clean run", async () => {
    await server.configure({ "faultline.fuzz.time": 1 });
    await editor.openFile("bits.c");
    await editor.lens("Fuzz").click();
    await editor.chat.getByRole("article", { name: "Nothing found" }).waitFor(WHOLE_RUN);
    await editor.lens(/No bug in [\d.]+[KM]? inputs/).waitFor();
  });

  it("lists every test, and runs a module's own with coverage", async () => {
    // For the next runs, which are stopped and resumed several times and must not end by themselves.
    await server.configure({ "faultline.fuzz.time": 600 });
    await testing.checkRtlTests(editor, workspace);
  });

  it("lists the file's functions when the cursor is in none, and streams the run", async () => {
    await editor.page.getByRole("tab", { name: "Faultline" }).click();
    await editor.openFile("varint.c");
    await editor.runCommand("Faultline: Fuzz This Function");
    await editor.pick("varint_read");
    await editor.chat.getByRole("progressbar").waitFor();
    await editor.tasks.getByRole("treeitem", { name: ", in progress" }).waitFor();
    expect(await editor.statusItem.textContent()).toMatch(/\d+\/\d+ \S/);
    await checkLivePictures(editor);
  });

  it("reveals Tasks from the status bar, and ends the run and its processes on Stop", async () => {
    await editor.page.getByRole("tab", { name: "Explorer" }).click();
    await editor.tasks.waitFor({ state: "hidden" });
    await editor.statusItem.click();
    await editor.tasks.waitFor();

    await eventually(fuzzers).not.toEqual([]);
    await editor.chat.getByRole("button", { name: "Stop" }).click();
    await editor.statusItem.waitFor({ state: "hidden" });
    expect(fuzzers()).toEqual([]);
    await editor.tasks.getByRole("treeitem", { name: ", stopped" }).waitFor();
  });

  it("resumes the stopped run", async () => {
    await editor.chat.getByRole("button", { name: "Resume" }).click();
    await eventually(fuzzers).not.toEqual([]);
    await editor.runCommand("Faultline: Stop");
    await editor.statusItem.waitFor({ state: "hidden" });
    expect(fuzzers()).toEqual([]);
    expect(await editor.chat.locator(".user-text").count()).toBe(1);
  });

  it("resumes, queues and stops runs from their rows of Tasks, and cancels and reruns tests", async () => {
    await testing.checkTasks(editor, fuzzers);
  });

  it("grades the testbench that was right-clicked, and lists what it misses", async () => {
    await editor.openFile("test_nothing.py");
    await editor.rightClick(editor.editorLine("import"), "Grade This Testbench");
    await editor.pick("queue/fifo.sv");
    await editor.chat
      .getByText(/\b0 of \d+ mutants/)
      .first()
      .waitFor(WHOLE_RUN);
    await editor.chat
      .getByText(/fifo\.sv:\d+/)
      .first()
      .waitFor();
    await editor.statusItem.waitFor({ state: "hidden" });
  });

  it("marks the mutants that survived on their lines", () => findings.checkSurvivors(editor));

  it("keeps results and a dismissal through a reload", () => findings.checkDismissal(editor, workspace));

  it("offers Fuzz in Python, and shows no CodeLens once that is turned off", async () => {
    await editor.openFile("fields.py");
    await editor.lens("Fuzz").waitFor();
    await editor.editorLine("return").click({ button: "right" });
    await editor.page.getByRole("menuitem", { name: "Fuzz This Function" }).waitFor();
    await editor.page.keyboard.press("Escape");
    await server.configure({ "faultline.codeLens": false });
    await editor.lens("Fuzz").waitFor({ state: "hidden" });
  });

  it("shows what Check Toolchain found", async () => {
    await editor.runCommand("Faultline: Check Toolchain");
    const report = await editor.page.locator(".monaco-dialog-box").textContent();
    expect(report).toMatch(/✓ Fuzzing/);
    expect(report).toMatch(/Verilator \d/);
  });
});
