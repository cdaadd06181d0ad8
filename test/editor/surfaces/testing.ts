// What the Testing view and Tasks must show after the runs that runs.e2e.test.ts makes.
import { cp } from "node:fs/promises";
import path from "node:path";
import { expect } from "vitest";
import { WHOLE_RUN } from "../support/code-server";
import { eventually } from "../support/eventually";
import type { Workbench } from "../support/workbench";

export async function checkRtlTests(editor: Workbench, workspace: string): Promise<void> {
  const { tests, page } = editor;
  const row = (name: string) => tests.getByRole("treeitem", { name });
  const expand = (name: string) =>
    row(name)
      .locator(".monaco-tl-twistie")
      .click({ modifiers: ["Alt"] });
  const file = "test_stage.py";
  await cp(
    path.join(import.meta.dirname, "../fixtures", file),
    path.join(workspace, "verification/stream_stage", file),
  );
  await editor.openFile("stream_stage.sv");
  await editor.runCommand("Testing: Focus on Test Explorer View");
  for (const group of ["Fuzz targets", "RTL tests", "Findings"]) await expand(group);
  await row("stack-buffer-overflow at sensor_log.c:28 (Failed)").waitFor();
  await row("data-changed at stream_stage.sv:28 (Failed)").waitFor();
  await row("sensor_log_decode in sensor_log.c (Failed)").waitFor();
  await row("is_odd in bits.c (Passed)").waitFor();
  await row("Structural checks (Failed)").waitFor();

  await editor.pressInRow(row("stack-buffer-overflow at"), "Run Test");
  await tests.getByRole("treeitem", { name: /^stack-buffer-overflow at .*\(Failed\), in \d/ }).waitFor(WHOLE_RUN);

  await editor.pressInRow(row(file), "Run Test with Coverage");
  await page.getByRole("treeitem", { name: "stream_stage.sv coverage" }).waitFor(WHOLE_RUN);
  if ((await row(file).getAttribute("aria-expanded")) === "false") await expand(file);
  await row("passes_a_word (Passed)").waitFor();
  await row("holds_a_word (Failed)").waitFor();
  await page.getByRole("treeitem", { name: /out_data is 9 at \d+ ns, expected 7/ }).waitFor();
  await editor.goToLine(20);
  await page.locator(".coverage-deco-hit", { hasText: "20" }).waitFor();
  await editor.keepPicture("testing", "editor-pictures");
}

/** Starts with the run on varint_read stopped, and leaves it so. */
export async function checkTasks(editor: Workbench, fuzzers: () => string[]): Promise<void> {
  const { tasks, statusItem, page } = editor;
  const row = (name: RegExp) => tasks.getByRole("treeitem", { name });
  await editor.pressInRow(row(/varint_read.*can be resumed/), "Resume This Run");
  const running = row(/varint_read.*running/);
  await running.filter({ hasText: /\d\/\d · <?\dm · Fuzz/ }).waitFor();

  // The Chat view makes room, since a list draws only the rows that are in sight.
  const chatHeader = page.getByRole("button", { name: "Chat Section" });
  await chatHeader.click({ position: { x: 10, y: 10 } });
  const step = row(/^Fuzz, in progress/).filter({ hasText: /\ds$/ });
  const before = await step.textContent();
  await eventually(() => step.textContent()).not.toBe(before);
  // The first of the fuzz targets has no bug to end its run, so the second stays in the queue.
  await page.getByRole("tab", { name: "Testing" }).click();
  await editor.pressInRow(editor.tests.getByRole("treeitem", { name: "Fuzz targets" }), "Run Test");
  await page.getByRole("tab", { name: "Faultline" }).click();
  const queued = row(/^Fuzz sensor_log_decode.*queued$/);
  await queued.waitFor();
  await row(/is_odd.*running/).waitFor();
  await statusItem.filter({ hasText: "(+1)" }).waitFor();
  await editor.keepPicture("tasks", "editor-pictures");
  await editor.runCommand("Test: Cancel Test Run");
  await eventually(() => row(/(queued|running)$/).count()).toBe(1);

  await editor.runCommand("Test: Rerun Last Run");
  await row(/is_odd.*running/).waitFor();
  await editor.pressInRow(queued, "Stop This Run");
  await queued.waitFor({ state: "hidden" });
  await editor.pressInRow(row(/is_odd.*running/), "Stop This Run");
  await eventually(() => row(/(queued|running)$/).count()).toBe(1);

  // A click that outlasts a tick of the clock. The second try is for one that falls on a change of step or minute.
  const clickSlowly = async () => {
    await running.hover();
    await running.getByRole("button", { name: "Stop This Run" }).click({ delay: 1500 });
    await statusItem.waitFor({ state: "hidden", timeout: 15_000 });
  };
  await clickSlowly().catch(clickSlowly);
  expect(fuzzers()).toEqual([]);
  await chatHeader.click({ position: { x: 10, y: 10 } });
}
