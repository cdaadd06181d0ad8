// `npm run screenshots` retakes the pictures in docs/images from real runs in real VS Code, and records the theme
// values that the sidebar's tests use. `npm run screenshots -- themes` does only that.
/// <reference lib="dom" />
import { rename, writeFile } from "node:fs/promises";
import path from "node:path";
import { THEME_FILE, THEMES, type Theme, themeVariables } from "../test/editor/sidebar/themes";
import { ROOT, startCodeServer } from "../test/editor/support/code-server";
import { Workbench } from "../test/editor/support/workbench";

const WINDOW = { width: 1200, height: 800 };
const SIDEBAR_WIDTH = 350;
const RUN_MS = 300_000;
const SETTLE_MS = 2000;

const server = await startCodeServer();

async function setTheme(editor: Workbench, theme: Theme): Promise<void> {
  await server.configure({ "workbench.colorTheme": THEMES[theme] });
  await editor.chat.locator(`body[data-vscode-theme-kind="${theme}"]`).waitFor();
}

async function recordThemes(editor: Workbench): Promise<void> {
  const themes: Record<string, object> = {};
  for (const theme of Object.keys(THEMES) as Theme[]) {
    await setTheme(editor, theme);
    themes[theme] = await editor.chat
      .locator("html")
      .evaluate(
        ({ style }, names) => Object.fromEntries(names.map((name) => [name, style.getPropertyValue(name)])),
        themeVariables(),
      );
  }
  await writeFile(THEME_FILE, `${JSON.stringify(themes, null, 2)}\n`);
}

/** Runs a command on a line of a file, and goes to the bug that it finds. */
async function findBug(editor: Workbench, file: string, line: number, command: string): Promise<void> {
  await editor.openFile(file);
  await editor.goToLine(line);
  await editor.runCommand(`Faultline: ${command}`);
  await editor.chat.locator(".finding", { hasText: file }).waitFor({ timeout: RUN_MS });
  await editor.chat.getByRole("article", { name: "Bug found" }).waitFor({ timeout: RUN_MS });
  await editor.statusItem.waitFor({ state: "hidden" });
  await editor.chat.locator(".finding .link").first().click();
  await editor.page.locator(".squiggly-error").first().waitFor();
}

async function shoot({ page }: Workbench, name: string): Promise<void> {
  await page.mouse.move(WINDOW.width / 2, WINDOW.height - 8);
  // For the editor's decorations, which come a moment after what they show.
  await page.waitForTimeout(SETTLE_MS);
  // The address of this server is no part of the product.
  const style = '[id="status.host"], [id="status.workbench.keyboardLayout"] { display: none !important }';
  await page.screenshot({ path: path.join(ROOT, "docs/images", `${name}.png`), style });
}

async function takePictures(editor: Workbench): Promise<void> {
  await editor.page.setViewportSize(WINDOW);
  await editor.resizeSidebar(SIDEBAR_WIDTH);
  await editor.page.getByRole("button", { name: "Tasks Section" }).click();
  await setTheme(editor, "vscode-light");
  await findBug(editor, "stream_stage.sv", 28, "Verify This Module");
  await shoot(editor, "waveform");

  await setTheme(editor, "vscode-dark");
  await findBug(editor, "sensor_log.c", 47, "Fuzz This Function");
  await editor.lens("1 bug").waitFor();
  await shoot(editor, "finding");

  await editor.page.locator(".codelens-decoration a", { hasText: "% of lines" }).first().click();
  await editor.page.locator(".coverage-deco-gutter").first().waitFor();
  await editor.runCommand("Testing: Focus on Test Explorer View");
  const folded = editor.page.locator('.test-explorer .monaco-list-row[aria-expanded="false"] .monaco-tl-twistie');
  for (; await folded.count(); await editor.page.waitForTimeout(SETTLE_MS / 4)) await folded.first().click();
  await shoot(editor, "coverage");
}

// The folder's name is in the title bar.
const workspace = path.join(server.folder, "examples");
let editor: Workbench | undefined;
try {
  await rename(await server.copyExamples(), workspace);
  editor = await Workbench.open(server, workspace);
  await editor.page.getByRole("tab", { name: "Faultline" }).click();
  await recordThemes(editor);
  if (process.argv[2] !== "themes") await takePictures(editor);
} catch (error) {
  await editor?.keepPicture("screenshots");
  throw error;
} finally {
  await server.close();
}
