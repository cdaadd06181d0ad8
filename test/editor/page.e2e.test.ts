// The sidebar's page alone in a browser, where a test can send it any events in any frame.
import type { Page } from "playwright-core";
import { afterAll, beforeAll, expect, it } from "vitest";
import { BarePage } from "./sidebar/bare-page";
import { part, started } from "./sidebar/states";
import { eventually } from "./support/eventually";

let bare: BarePage;
let page: Page;

const distanceFromEnd = () =>
  page.locator("main").evaluate((main) => main.scrollHeight - main.scrollTop - main.clientHeight);

beforeAll(async () => {
  bare = await BarePage.open();
  page = bare.page;
  const parts = Array.from({ length: 600 }, (_, at) => part(`old${at}`, { type: "reasoning", text: "" }).part);
  await bare.load({ title: "Long", parts }, "openai/scripted");
});

afterAll(() => bare?.close());

it("folds old Parts again when a run starts, even if its reply begins in the same frame", async () => {
  for (const _page of [1, 2]) await page.locator(".earlier").click();
  await eventually(() => page.locator(".part").count()).toBe(600);
  await bare.post(started(""), part("reply", { type: "text", text: "" }));
  await eventually(() => page.locator(".part").count()).toBe(151);
  await eventually(distanceFromEnd).toBeLessThan(2);
});

it("follows a long reply, draws each block once, and leaves its start out of the layout", async () => {
  const sections = Array.from(
    { length: 60 },
    (_, at) => `Step ${at}\n\n- one\n\n- two\n\n\`\`\`c\nint a${at};\n\`\`\`\n\n`,
  );
  for (const text of `${sections.join("")}The end.`.match(/[\s\S]{1,97}/g) ?? []) {
    await bare.post({ type: "delta", partId: "reply", text });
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
  await bare.post(part("card", { type: "text", text: "", view }));
  await page.getByRole("textbox", { name: "What should change?" }).fill("Use tabs");
  await page.keyboard.press("Enter");
  await eventually(() => bare.sent.at(-1)).toEqual({
    type: "answer",
    partId: "card",
    answer: "rejected",
    comment: "Use tabs",
  });
});
