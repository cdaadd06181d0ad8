import { readFileSync } from "node:fs";
import path from "node:path";
import type { Page } from "playwright-core";
import { globSync } from "tinyglobby";
import { afterAll, beforeAll, beforeEach, describe, expect, it } from "vitest";
import { missingFrom } from "../release/run-time-files";
import { type CodeServer, startCodeServer, WHOLE_RUN } from "./support/code-server";
import { Workbench } from "./support/workbench";

let server: CodeServer;
let editor: Workbench;
let page: Page;

beforeAll(async () => {
  server = await startCodeServer();
  editor = await Workbench.open(server);
  ({ page } = editor);
  await page.setViewportSize({ width: 1500, height: 900 });
});

beforeEach(({ task, onTestFailed }) => onTestFailed(() => editor.keepPicture(task.name)));

afterAll(() => server?.close());

const step = (id: string) => page.locator(`.getting-started-step[data-step-id$="#start#${id}"]`);
const ticked = (id: string) => step(id).locator(".codicon.complete").waitFor(WHOLE_RUN);
const picture = (name: string) => editor.keepPicture(`walkthrough ${name}`, "editor-pictures");

async function press(id: string, button: string): Promise<void> {
  await step(id).locator(".step-title").click();
  await step(id).getByRole("button", { name: button }).click();
}

describe("someone who has only the VSIX", () => {
  it("has every file that Faultline reads at run time", () => {
    expect(missingFrom(server.extensionPath)).toEqual([]);
  });

  it("finds the walkthrough, and checks the tools", async () => {
    await editor.runCommand("Welcome: Open Walkthrough");
    await editor.pick("Get Started with Faultline");
    await press("tools", "Check Toolchain");
    await page.getByText("Faultline has all the tools it needs.").waitFor();
    await page.getByRole("dialog").getByRole("button", { name: "OK" }).click();
    await ticked("tools");
    await picture("tools");
  });

  it("opens a copy of the examples, where the walkthrough goes on", async () => {
    await Promise.all([page.waitForEvent("load"), press("examples", "Open the Examples")]);
    await ticked("examples");
    await step("fuzz").and(page.locator(".expanded")).waitFor();
    await page.getByRole("treeitem", { name: "sensor-log" }).waitFor();
    await page.frameLocator("iframe.webview").frameLocator("#active-frame").getByText("Can you see the bug?").waitFor();
    await picture("examples");
  });

  it("fuzzes one to a confirmed finding, whose report is coloured", async () => {
    await press("fuzz", "Fuzz the Example");
    await ticked("fuzz");
    await editor.chat
      .getByRole("article", { name: /^Confirmed finding/ })
      .first()
      .waitFor();
    await picture("finding");

    const saved = globSync("**/.faultline/findings/*/finding.json", { cwd: server.folder, dot: true, absolute: true });
    expect(saved.map((file) => path.relative(server.folder, file))).toEqual([expect.stringMatching(/^data\//)]);
    expect(JSON.parse(readFileSync(saved[0] ?? "", "utf8"))).toMatchObject({ verdict: "confirmed", line: 28 });
    await editor.openFile("report.txt");
    await page.locator('[id="status.editor.mode"]', { hasText: "Sanitizer Report" }).waitFor();
    await picture("report");
  });

  it("verifies another, and then chooses a model", async () => {
    await server.configure({ "faultline.verify.simulator": "icarus" });
    await press("verify", "Verify the Example");
    await ticked("verify");
    await press("model", "Select Model");
    await picture("model");
    await editor.pick("No model");
    await ticked("model");
  });
});

describe("someone who then installs a waveform viewer and a debugger", () => {
  it("opens the whole waveform in the one", async () => {
    await server.install("viewers");
    await editor.reload();
    await editor.chat.getByRole("button", { name: "Open in a waveform viewer" }).click();
    await editor.notification("The viewer has $var").filter({ hasText: "out_data" }).waitFor();
  });

  it("runs the crashing input under the other, up to the sanitizer's abort", async () => {
    await editor.runCommand("Faultline: Debug This Finding");
    await editor.notification("Stopped by SIGABRT: AddressSanitizer: stack-buffer-overflow").waitFor(WHOLE_RUN);
  });
});
