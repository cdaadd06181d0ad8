import path from "node:path";
import type { FrameLocator, Locator, Page } from "playwright-core";
import { type CodeServer, ROOT } from "./code-server";

/** A VS Code window, driven as a user drives it. */
export class Workbench {
  readonly chat: FrameLocator;
  readonly statusItem: Locator;
  readonly tasks: Locator;
  readonly problems: Locator;
  readonly tests: Locator;

  private constructor(readonly page: Page) {
    this.chat = page
      .frameLocator('iframe.webview[src*="extensionId=faultline.faultline"]')
      .frameLocator("#active-frame");
    this.statusItem = page.locator('[id="faultline.faultline.progress"]');
    this.tasks = page.getByRole("tree", { name: "Tasks" });
    this.problems = page.locator(".markers-panel").getByRole("treeitem");
    this.tests = page.locator(".test-explorer");
  }

  /** With no folder, an empty window. */
  static async open(server: CodeServer, folder?: string): Promise<Workbench> {
    const workbench = new Workbench(await server.newPage());
    await workbench.page.goto(`${server.url}?${folder ? `folder=${encodeURIComponent(folder)}` : "ew=true"}`);
    await workbench.ready();
    return workbench;
  }

  async reload(): Promise<void> {
    await Promise.all([this.page.waitForEvent("load"), this.runCommand("Developer: Reload Window")]);
    await this.ready();
  }

  async runCommand(title: string): Promise<void> {
    await this.quickOpen(`>${title}`);
    await this.matches().filter({ hasText: title }).first().click();
  }

  async openFile(name: string): Promise<void> {
    await this.quickOpen(name);
    // By its name alone, since the folder of a file's harnesses is named after the file.
    await this.matches().locator(".label-name").getByText(name, { exact: true }).first().click();
    await this.page.getByRole("tab", { name, selected: true }).waitFor();
  }

  /** Chooses the first row of the open quick pick that has this text. */
  async pick(text: string): Promise<void> {
    await this.page.locator(".quick-input-list .monaco-list-row", { hasText: text }).first().click();
  }

  /** Answers the input box that has this prompt. */
  async answer(prompt: string, text: string): Promise<void> {
    await this.page.locator(".quick-input-message", { hasText: prompt }).waitFor();
    await this.page.locator(".quick-input-box input").fill(text);
    await this.page.keyboard.press("Enter");
  }

  async goToLine(line: number): Promise<void> {
    await this.quickOpen(`:${line}`);
    await this.pick(`line ${line}`);
  }

  async resizeSidebar(width: number): Promise<void> {
    const box = await this.page.locator(".part.sidebar").boundingBox();
    if (!box) throw new Error("The sidebar is closed.");
    // At the title, where the webview does not take the mouse.
    await this.page.mouse.move(box.x + box.width, box.y + 10);
    await this.page.mouse.down();
    await this.page.mouse.move(box.x + width, box.y + 10);
    await this.page.mouse.up();
  }

  /** The first line of the editor that has this text. */
  editorLine(text: string): Locator {
    return this.page.locator(".editor-instance .view-line", { hasText: text }).first();
  }

  async rightClick(target: Locator, item: string): Promise<void> {
    // Playwright's own click may scroll the line under the editor's sticky header, and never get it back.
    let box = await target.boundingBox();
    // A line has no box just as it is drawn again in colour.
    for (let tries = 0; !box && tries < 10; tries++) box = await target.boundingBox();
    if (!box) throw new Error("The line is not in sight.");
    await this.page.mouse.click(box.x + 40, box.y + 8, { button: "right" });
    // A menu ignores a click that ends within 100 ms of its opening.
    await this.page.getByRole("menuitem", { name: item }).click({ delay: 200 });
  }

  /** A CodeLens in sight. */
  lens(text: string | RegExp): Locator {
    return this.page.locator(".codelens-decoration a", { hasText: text }).filter({ visible: true }).last();
  }

  /** Chooses one of Faultline's quick fixes for a line, by keyboard. */
  async quickFix(line: number, title: string): Promise<void> {
    await this.goToLine(line);
    const offers = this.page.locator(".action-widget .monaco-list-row", { hasText: "Faultline: " });
    const refusal = this.page.locator(".monaco-editor-overlaymessage", { hasText: "No code actions" });
    // VS Code looks for fixes by itself after the cursor has moved, and that cancels a request that is under way.
    for (let tries = 0; tries < 3; tries++) {
      await this.page.keyboard.press("ControlOrMeta+.");
      await offers.or(refusal).first().waitFor();
      if (await offers.count()) break;
      await this.page.keyboard.press("Escape");
      await refusal.waitFor({ state: "hidden" });
    }
    await offers.filter({ hasText: title }).waitFor();
    const place = (await offers.allTextContents()).findIndex((text) => text.includes(title));
    for (let step = 0; step < place; step++) await this.page.keyboard.press("ArrowDown");
    await this.page.keyboard.press("Enter");
  }

  /** Presses a button that a tree's row shows under the mouse. */
  async pressInRow(row: Locator, button: string): Promise<void> {
    await row.hover();
    // In one event, since a row may move or be drawn again between the mouse's going down and up.
    await row.getByRole("button", { name: button, exact: true, includeHidden: true }).dispatchEvent("click");
  }

  notification(text: string): Locator {
    return this.page.locator(".notification-toast", { hasText: text });
  }

  async send(text: string): Promise<void> {
    const input = this.chat.getByRole("textbox", { name: "Message" });
    await input.fill(text);
    await input.press("Enter");
  }

  /** Waits for the editor to show this file with the cursor on this line. */
  async waitForCursor(name: string, line: number): Promise<void> {
    await this.page.getByRole("tab", { name, selected: true }).waitFor();
    await this.page.locator('[id="status.editor.selection"]', { hasText: `Ln ${line},` }).waitFor();
  }

  /** Records each text that the status bar item takes, since it may change faster than a test can look. */
  async recordStatus(): Promise<() => Promise<string[]>> {
    const texts = await this.page.evaluateHandle(() => {
      const seen = new Set<string>();
      new MutationObserver(() => {
        const text = document.getElementById("faultline.faultline.progress")?.textContent?.trim();
        if (text) seen.add(text);
      }).observe(document.body.querySelector(".statusbar") ?? document.body, {
        subtree: true,
        childList: true,
        characterData: true,
      });
      return seen;
    });
    return () => texts.evaluate((seen) => [...seen]);
  }

  /** Keeps a picture of the window in .cache, by default as that of a test that failed. */
  async keepPicture(name: string, folder = "editor-failures"): Promise<void> {
    await this.page.screenshot({ path: path.join(ROOT, ".cache", folder, `${name.replace(/\W+/g, "-")}.png`) });
  }

  /** The rows that match what was typed. Until it is filtered, the list shows recent entries, which are about to move. */
  private matches(): Locator {
    return this.page.locator(".quick-input-list .monaco-list-row:has(.highlight)");
  }

  private async quickOpen(text: string): Promise<void> {
    // By mouse, because a shortcut is lost if it comes while the keyboard is passing to or from the webview.
    await this.page.locator(".command-center-center").click();
    await this.page.locator(".quick-input-box input").fill(text);
  }

  private async ready(): Promise<void> {
    await this.page.getByRole("tab", { name: "Faultline" }).waitFor();
    // With no GPU, a spinner has the whole window painted again and again.
    await this.page.addStyleTag({ content: "* { animation: none !important }" });
  }
}
