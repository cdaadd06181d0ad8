// The sidebar's pictures in a bare browser, drawn from the events of real runs.
import { readFileSync } from "node:fs";
import path from "node:path";
import type { Page } from "playwright-core";
import { afterAll, afterEach, beforeAll, describe, expect, it } from "vitest";
import type { EventBody } from "../../src/protocol/events";
import type { View, ViewOf } from "../../src/protocol/parts";
import { applyEvent, emptyState } from "../../src/protocol/session-state";
import { BarePage } from "./sidebar/bare-page";
import { type Recordings, recordRuns } from "./sidebar/recordings";
import { faultsIn } from "./sidebar/scan";
import { shown, started, statesOf } from "./sidebar/states";
import { THEME_FILE, THEMES, type Theme, themeVariables } from "./sidebar/themes";
import { ROOT } from "./support/code-server";
import { eventually } from "./support/eventually";

let bare: BarePage;
let page: Page;
let runs: Recordings;
let states: ReturnType<typeof statesOf>;

beforeAll(async () => {
  [bare, runs] = await Promise.all([BarePage.open(), recordRuns()]);
  page = bare.page;
  states = statesOf(runs);
});

afterEach(() => expect(bare.errors.splice(0)).toEqual([]));
afterAll(() => bare?.close());

const button = (name: string) => page.getByRole("button", { name });
const lastSent = () => eventually(() => bare.sent.at(-1));

function lastView<Kind extends View["kind"]>(events: readonly EventBody[], kind: Kind): ViewOf<Kind> {
  const views = events.map((event) => (event.type === "part" ? event.part.view : undefined));
  return views.findLast((view) => view?.kind === kind) as ViewOf<Kind>;
}

/** What stands on the page, from the top. */
const layout = () =>
  page
    .locator('[role="log"] > .parts > .block > .part')
    .evaluateAll((parts) => parts.map((part) => part.firstElementChild?.className.replace(/^card | .*/g, "")));

describe("at 280 px, in each theme", () => {
  it("has the values of all the theme variables that it uses (npm run screenshots -- themes)", () => {
    expect(Object.keys(JSON.parse(readFileSync(THEME_FILE, "utf8"))["vscode-dark"])).toEqual(themeVariables());
  });

  const names = ["empty", "running", "crash", "waveform", "clean", "review", "error", "chat", "targets"] as const;
  it.each(names)("axe finds nothing serious and nothing is too wide: %s", async (name) => {
    await bare.show(states[name]);
    // All of a state at once, since axe passes over the contrast of what is scrolled out of sight.
    const height = await page.locator("main").evaluate((main) => main.scrollHeight - main.clientHeight + 700);
    // Less the scroll bar that it would have had.
    await page.setViewportSize({ width: 270, height });
    for (const [index, theme] of (Object.keys(THEMES) as Theme[]).entries()) {
      await bare.setTheme(theme);
      expect(await faultsIn(page.mainFrame(), index > 0 ? "colours" : "all"), theme).toEqual([]);
    }
    await page.setViewportSize({ width: 280, height: 700 });
  });
});

describe("a fuzz run", () => {
  it("lights the live node, keeps the chart at the end, and holds still for reduced motion", async () => {
    await bare.show(states.running);
    expect(await page.locator(".graph [aria-current]").getAttribute("title")).toMatch(/^Fuzz: in progress/);
    expect(await page.locator(".graph path.in_progress").count()).toBe(1);
    expect((await layout()).slice(-2)).toEqual(["progress", "chart"]);
    const { inputs, edges } = lastView(states.running, "chart").samples.at(-1) ?? {};
    await page.getByRole("img", { name: `Executions over time: ${inputs?.toLocaleString("en")} in` }).waitFor();
    expect(edges).toBeGreaterThan(0);
    await page.getByRole("img", { name: `Coverage over time: ${edges} edges` }).waitFor();
    expect(await page.evaluate(() => document.getAnimations().length)).toBe(0);
  });

  it("puts the outcome and its evidence first when it ends, and again when it is reopened", async () => {
    const ordered = ["user-text", "goal", "outcome", "finding", "chart", "picture", "fold"];
    await bare.show(runs.crash.slice(0, -4));
    await bare.post(...runs.crash.slice(-4));
    expect(await layout()).toEqual(ordered);
    const top = async (selector: string) => (await page.locator(selector).boundingBox())?.y ?? Number.NaN;
    await eventually(async () => Math.round((await top(".outcome")) - (await top("main")))).toBe(8);

    const state = emptyState();
    for (const event of runs.crash) applyEvent(state, event);
    await bare.load({ parts: [...state.parts.values()], messages: [...state.messages.values()] });
    expect(await layout()).toEqual(ordered);
    await button("Steps").press("Enter");
    await button("done replay").waitFor();
  });

  it("shows the stack and the input, and opens each by keyboard", async () => {
    await bare.show(runs.crash);
    const { finding, exhibits } = lastView(runs.crash, "finding");
    const frames = page.getByRole("list", { name: "Stack" }).getByRole("button");
    expect((await frames.allTextContents()).slice(0, 2)).toEqual(["extend_label", "sensor_log_decode"]);
    await button("Open the report").focus();
    for (const key of ["Tab", "Enter"]) await page.keyboard.press(key);
    await lastSent().toEqual({ type: "open", path: "sensor-log/sensor_log.c", line: 28 });
    await button("Open the input").press("Enter");
    await lastSent().toEqual({ type: "open", path: `${finding.dir}/input` });

    if (await button("Show more bytes").count()) await button("Show more bytes").press("Space");
    const bytes = async () => (await page.locator(".hex .bytes").allTextContents()).join("").replaceAll(" ", "");
    await eventually(bytes).toBe(exhibits?.input?.hex);
    expect(await page.locator(".hex tr").first().textContent()).toMatch(/^0053 4c 47 31( \w\w){4}SLG1/);
  });
});

describe("a verification", () => {
  it("draws the waveform up to the failure, gives its values as a table, and asks for a viewer", async () => {
    await bare.show(runs.wave);
    const { finding, exhibits: { mismatch, waveform } = {} } = lastView(runs.wave, "finding");
    const wave = page.getByRole("img", { name: `failure of out_data at ${waveform?.endNs} ns` });
    expect(await wave.getAttribute("aria-label")).toContain(`out_data is ${mismatch?.actual},`);
    expect(await wave.locator(".failure text").textContent()).toBe(`${waveform?.endNs} ns`);
    const lastValues = async () => (await wave.locator(".failing g > title").allTextContents()).slice(-2);
    expect(await lastValues()).toEqual([mismatch?.expected, mismatch?.actual]);

    const narrow = await wave.locator(".grid").count();
    await page.setViewportSize({ width: 500, height: 700 });
    await eventually(() => wave.locator(".grid").count()).toBeGreaterThan(narrow);
    await page.setViewportSize({ width: 280, height: 700 });

    await button("Show as a table").press("Enter");
    const cells = page.getByRole("row", { name: /^out_data/ }).getByRole("cell");
    await eventually(async () => (await cells.allTextContents()).slice(-2)).toEqual([
      mismatch?.expected,
      mismatch?.actual,
    ]);
    expect(await faultsIn(page.mainFrame())).toEqual([]);
    for (const key of ["Tab", "Enter"]) await page.keyboard.press(key);
    await lastSent().toEqual({ type: "openWaveform", path: `${finding.dir}/waveform.vcd` });
    expect(await page.locator(".todos .failed").textContent()).toMatch(/hold while stalled.*1 of 2 /);
  });

  it("gives each gate's verdict, and takes a person's answer on a card", async () => {
    await bare.show(states.review);
    // Two of its six checks do not apply to this design.
    await button("Structural checks 4 of 4").waitFor();
    expect(await page.locator(".todos").last().getByRole("listitem").allTextContents()).toEqual([
      "Find the specificationThe stage's conditions are met.",
      "Plan the testsIts checks pass, and it needs approval.",
      "Write the tests",
    ]);
    const card = page.getByRole("article", { name: "Human check: Plan the tests" });
    await card.getByRole("button", { name: "plan.md" }).press("Enter");
    await lastSent().toEqual({ type: "open", path: "plan.md" });
    await page.keyboard.press("Tab");
    await page.keyboard.type("Add a reset");
    await button("Reject").press("Enter");
    await lastSent().toMatchObject({ type: "answer", answer: "rejected", comment: "Add a reset" });
    await button("Approve").press("Enter");
    await lastSent().toMatchObject({ answer: "approved", partId: expect.stringContaining("/review.") });

    await bare.post(...runs.review.slice(states.review.length));
    expect(await card.textContent()).toContain("Not answered");
    expect(await button("Approve").count()).toBe(0);
  });
});

it("lists the targets of a run over many", async () => {
  await bare.show(states.targets);
  const row = page.getByRole("listitem").filter({ has: page.getByRole("img", { name: "Bug found" }) });
  expect(await row.textContent()).toBe("parse_header64%2 findings · 912 inputs");
  await row.getByRole("button").press("Enter");
  await lastSent().toEqual({ type: "open", path: "src/parse.c", line: 7 });
});

it("keeps long names, wide values and markup inside the card, as text", async () => {
  const name = `<img src=x>${"very_long_".repeat(12)}`;
  const signals = [name, "b"].map((each) => ({ name: each, width: 128, changes: [{ timeNs: 0, value: name }] }));
  const exhibits = {
    stack: { frames: [{ function: name, file: name, line: 0 }], file: "" },
    input: { hex: Buffer.from(name).toString("hex"), size: 1e6, file: "" },
    mismatch: { signal: name, expected: "x", actual: name },
    waveform: { startNs: 0, endNs: 0.001, periodNs: 10, failing: name, signals, file: "", omitted: 3 },
  };
  const finding = { ...lastView(runs.crash, "finding").finding, kind: name };
  await bare.show([started(name), shown("finding", { kind: "finding", finding, exhibits })]);
  await page.locator(".wave").waitFor();
  expect(await page.locator("img").count()).toBe(0);
  expect(await faultsIn(page.mainFrame())).toEqual([]);
});

it("shows every Part of the sessions that the first release stored", async () => {
  const stored = readFileSync(path.join(ROOT, "test/safety/fixtures/first-release.json"), "utf8");
  const files = Object.entries<string>(JSON.parse(stored)).filter(([name]) => /sessions\/\w+\.jsonl$/.test(name));
  expect(files).not.toEqual([]);
  for (const [, text] of files) {
    const records = text.trim().split("\n").slice(1);
    const events: EventBody[] = records.map((line) => JSON.parse(line)).filter(({ type }) => type !== "transcript");
    await bare.show(events);
    for (const log of await page.locator(".step-log > .fold").all()) await log.click();
    const ids = events.flatMap((event) => (event.type === "part" && event.part.type !== "todo" ? event.part.id : []));
    await eventually(() => page.locator(".part[data-type]").count()).toBe(new Set(ids).size);
  }
});
