/// <reference lib="dom" />
import { readFileSync } from "node:fs";
import path from "node:path";
import { chromium, type Page } from "playwright-core";
import { ensureBrowser, ensureCodeServer } from "../../../scripts/editor-tools.mjs";
import { chatPage } from "../../../src/extension/chat/chat-page";
import { emptyState, type SessionSnapshot, toSnapshot } from "../../../src/protocol/session-state";
import type { HostMessageBody, PageMessage } from "../../../src/protocol/webview";
import { PATIENCE_MS, ROOT } from "../support/code-server";
import { THEME_FILE, type Theme, type ThemeValues } from "./themes";

/** Nothing is sent there: the test answers each request itself. */
const ORIGIN = "https://sidebar.test";
const WEBVIEW_HOST = "../share/code-server/lib/vscode/out/vs/workbench/contrib/webview/browser/pre/index.html";

/** The styles that VS Code puts in every webview. */
async function defaultStyles(): Promise<string> {
  const host = readFileSync(path.join(path.dirname(await ensureCodeServer()), WEBVIEW_HOST), "utf8");
  const styles = /defaultStyles\.textContent = `([^`]+)`/.exec(host)?.[1];
  if (!styles) throw new Error("VS Code no longer keeps a webview's default styles where they were.");
  return styles;
}

/** The sidebar's page alone in a browser, under its own policy, where a test can send it any events in any frame. */
export class BarePage {
  /** What the page has sent to its host. */
  readonly sent: PageMessage[] = [];
  /** Exceptions, and whatever the policy has refused. */
  readonly errors: string[] = [];
  private seq = 0;

  private constructor(readonly page: Page) {}

  static async open(): Promise<BarePage> {
    const launch = { args: ["--disable-gpu"], ignoreDefaultArgs: ["--hide-scrollbars"] };
    const browser = await chromium.launch({ executablePath: await ensureBrowser(), ...launch });
    const page = await browser.newPage({ viewport: { width: 280, height: 700 }, reducedMotion: "reduce" });
    const bare = new BarePage(page);
    page.setDefaultTimeout(PATIENCE_MS);
    page.on("pageerror", ({ message }) => bare.errors.push(message));
    page.on("console", (message) => message.type() === "error" && bare.errors.push(message.text()));
    await page.exposeFunction("toHost", (message: PageMessage) => bare.sent.push(message));
    await page.addInitScript("acquireVsCodeApi = () => ({ postMessage: toHost, getState() {}, setState() {} })");

    const styles = await defaultStyles();
    const html = chatPage(ORIGIN, (file) => `/${file}`).replace(
      "<link",
      '<link rel="stylesheet" href="/default.css">$&',
    );
    await page.route("**", (route) => {
      const { pathname } = new URL(route.request().url());
      if (pathname === "/") return route.fulfill({ contentType: "text/html", body: html });
      if (pathname === "/default.css") return route.fulfill({ contentType: "text/css", body: styles });
      return route.fulfill({ path: path.join(ROOT, pathname) });
    });
    await page.goto(ORIGIN);
    await bare.setTheme("vscode-dark");
    return bare;
  }

  async close(): Promise<void> {
    await this.page.context().browser()?.close();
  }

  async setTheme(theme: Theme): Promise<void> {
    const themes: ThemeValues = JSON.parse(readFileSync(THEME_FILE, "utf8"));
    await this.page.evaluate(
      ({ name, values }) => {
        const { style } = document.documentElement;
        for (const [variable, value] of Object.entries(values)) style.setProperty(variable, value);
        style.background = "var(--vscode-sideBar-background)";
        document.body.className = name;
      },
      { name: theme, values: themes[theme] },
    );
  }

  /** Delivers the messages within one frame, and waits for it to be drawn. */
  post(...bodies: HostMessageBody[]): Promise<void> {
    return this.page.evaluate(
      async (json) => {
        for (const data of JSON.parse(json)) window.dispatchEvent(new MessageEvent("message", { data }));
        for (const _frame of [1, 2]) await new Promise(requestAnimationFrame);
      },
      JSON.stringify(bodies.map((body) => ({ ...body, seq: ++this.seq }))),
    );
  }

  /** Opens a stored session, or none. */
  load(stored: Partial<SessionSnapshot> | undefined, model?: string): Promise<void> {
    const info = { id: "s", title: "", project: { name: "", root: "" }, createdAt: 0, updatedAt: 0 };
    return this.post(
      { type: "snapshot", session: stored && { ...toSnapshot(info, emptyState()), ...stored } },
      { type: "setup", setup: { model, resumable: false } },
    );
  }

  /** Starts a session and sends it these events. With none, there is no session. */
  async show(events: readonly HostMessageBody[], model?: string): Promise<void> {
    const start = events.find((event) => event.type === "start");
    await this.load(start && { title: start.title }, model);
    await this.post(...events);
  }
}
