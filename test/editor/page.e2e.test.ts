// The sidebar's page alone in a browser, where a test can send it any events in any frame.
import path from "node:path";
import { type Browser, chromium, type Page } from "playwright-core";
import { afterAll, beforeAll, expect, it } from "vitest";
import { ensureBrowser } from "../../scripts/editor-tools.mjs";
import type { Part, PartBody } from "../../src/protocol/parts";
import { emptyState, toSnapshot } from "../../src/protocol/session-state";
import type { HostMessageBody } from "../../src/protocol/webview";
import { PATIENCE_MS, ROOT } from "./support/code-server";
import { eventually } from "./support/eventually";

let browser: Browser;
let page: Page;
let seq = 0;
const sent: unknown[] = [];

function part(id: string, body: PartBody): Part {
  return { id, messageId: "m", sessionId: "s", runId: "r", createdAt: 0, updatedAt: 0, ...body };
}

/** Delivers the messages within one frame, and waits for it to be drawn. */
function post(...bodies: HostMessageBody[]): Promise<void> {
  return page.evaluate(
    async (json) => {
      for (const data of JSON.parse(json)) window.dispatchEvent(new MessageEvent("message", { data }));
      for (const _frame of [1, 2]) await new Promise(requestAnimationFrame);
    },
    JSON.stringify(bodies.map((body) => ({ ...body, seq: ++seq }))),
  );
}

const distanceFromEnd = () =>
  page.locator("main").evaluate((main) => main.scrollHeight - main.scrollTop - main.clientHeight);

beforeAll(async () => {
  browser = await chromium.launch({ executablePath: await ensureBrowser(), args: ["--disable-gpu"] });
  page = await browser.newPage({ viewport: { width: 280, height: 700 }, reducedMotion: "reduce" });
  page.setDefaultTimeout(PATIENCE_MS);
  await page.exposeFunction("toHost", (message: unknown) => sent.push(message));
  await page.addScriptTag({
    content: "acquireVsCodeApi = () => ({ postMessage: toHost, getState() {}, setState() {} })",
  });
  for (const name of ["layout", "composer", "parts", "cards", "markdown"]) {
    await page.addStyleTag({ path: path.join(ROOT, "media", `${name}.css`) });
  }
  await page.addScriptTag({ path: path.join(ROOT, "dist/webview.js") });
  const info = { id: "s", title: "Long", project: { name: "", root: "" }, createdAt: 0, updatedAt: 0 };
  const parts = Array.from({ length: 600 }, (_, at) => part(`old${at}`, { type: "reasoning", text: "" }));
  await post(
    { type: "snapshot", session: { ...toSnapshot(info, emptyState()), parts } },
    { type: "setup", setup: { model: "openai/scripted", resumable: false } },
  );
});

afterAll(() => browser?.close());

it("folds old Parts again when a run starts, even if its reply begins in the same frame", async () => {
  for (const _page of [1, 2]) await page.locator(".earlier").click();
  await eventually(() => page.locator(".part").count()).toBe(600);
  await post(
    { type: "start", runId: "r", mode: "chat", title: "", pid: 1 },
    { type: "part", part: part("reply", { type: "text", text: "" }) },
  );
  await eventually(() => page.locator(".part").count()).toBe(151);
  await eventually(distanceFromEnd).toBeLessThan(2);
});

it("follows a long reply, draws each block once, and leaves its start out of the layout", async () => {
  const sections = Array.from(
    { length: 60 },
    (_, at) => `Step ${at}\n\n- one\n\n- two\n\n\`\`\`c\nint a${at};\n\`\`\`\n\n`,
  );
  for (const text of `${sections.join("")}The end.`.match(/[\s\S]{1,97}/g) ?? []) {
    await post({ type: "delta", partId: "reply", text });
  }
  await page.getByText("The end.").waitFor();
  await eventually(distanceFromEnd).toBeLessThan(2);
  const blocks = page.locator(".reply .markdown > div > div");
  expect((await blocks.allTextContents()).map((text) => text.trim().replace(/\s+/g, " "))).toEqual([
    ...sections.flatMap((_, at) => [`Step ${at}`, "one two", `int a${at};`]),
    "The end.",
  ]);
  await eventually(() =>
    blocks.first().evaluate((block) => block.checkVisibility({ contentVisibilityAuto: true })),
  ).toBe(false);
});

it("rejects an edit with a comment", async () => {
  const view = { kind: "edit", decision: "waiting", file: "a.c", diff: "+new", after: "" } as const;
  await post({ type: "part", part: part("card", { type: "text", text: "", view }) });
  await page.getByPlaceholder("Or say what should change").fill("Use tabs");
  await page.keyboard.press("Enter");
  await eventually(() => sent.at(-1)).toEqual({
    type: "answer",
    partId: "card",
    answer: "rejected",
    comment: "Use tabs",
  });
});
