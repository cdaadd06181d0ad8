// What the sidebar must show in real VS Code, after the runs that runs.e2e.test.ts makes.
import { expect } from "vitest";
import type { Workbench } from "../support/workbench";
import { faultsIn } from "./scan";

async function scan({ chat }: Workbench): Promise<void> {
  const frame = await (await chat.locator("body").elementHandle()).ownerFrame();
  expect(frame && (await faultsIn(frame))).toEqual([]);
}

/** After the fuzz run on examples/sensor-log. It leaves the log of steps open. */
export async function checkCrashPictures(editor: Workbench): Promise<void> {
  const { chat } = editor;
  await chat.getByRole("img", { name: /^Coverage over time: \d+ edges/ }).waitFor();
  await chat.getByRole("listitem").getByText("Analyse the crash: done").waitFor({ state: "attached" });
  expect(await chat.getByRole("table", { name: "The input" }).textContent()).toMatch(/53 4c 47 31.*SLG1/);
  await scan(editor);
  await chat.getByRole("list", { name: "Stack" }).getByRole("button", { name: "sensor_log_decode" }).click();
  await editor.waitForCursor("sensor_log.c", 63);
  await chat.getByRole("button", { name: "Steps" }).click();
}

/** After the verification of examples/stream-stage, in an editor with no waveform extension. */
export async function checkWaveformPictures(editor: Workbench): Promise<void> {
  const { chat } = editor;
  await chat.getByRole("img", { name: /^Waveform up to the failure of out_data at \d+ ns/ }).waitFor();
  await chat.getByRole("button", { name: "Structural checks 1 failed" }).waitFor();
  await scan(editor);
  await chat.getByRole("button", { name: "Open in a waveform viewer" }).click();
  await editor.notification("To see the whole waveform").getByRole("button", { name: "Open the File" }).click();
  await editor.page.getByRole("tab", { name: "waveform.vcd", selected: true }).waitFor();
}

/** While a fuzzer runs. */
export async function checkLivePictures(editor: Workbench): Promise<void> {
  await editor.chat.locator(".graph [aria-current]", { hasText: "Fuzz: in progress" }).waitFor();
  await editor.chat.getByRole("img", { name: /^Executions over time: [1-9]/ }).waitFor();
  await scan(editor);
}
