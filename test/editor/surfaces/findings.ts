// What Problems and CodeLens must show after the runs that runs.e2e.test.ts makes.
import { existsSync } from "node:fs";
import { readdir, readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import { execa } from "execa";
import { expect } from "vitest";
import type { CodeServer } from "../support/code-server";
import { eventually } from "../support/eventually";
import type { Workbench } from "../support/workbench";

const CRASH = "stack-buffer-overflow";
/** Stands in for a debugger, which a machine may lack: it runs the program that it is given. */
const NO_DEBUGGER = '#!/bin/sh\nuntil [ "$1" = --args ] || [ "$1" = -- ]; do shift; done\nshift\nexec "$@"\n';

const problem = (editor: Workbench, text: string | RegExp) => editor.problems.filter({ hasText: text });

async function folderOf(workspace: string, kind: string): Promise<string> {
  const folder = path.join(workspace, ".faultline/findings");
  return path.join(folder, (await readdir(folder)).find((name) => name.startsWith(kind)) ?? kind);
}

export async function checkCrash(editor: Workbench): Promise<void> {
  await editor.goToLine(44);
  await editor.lens("1 bug").waitFor();
  await editor.lens(/^\d+% of lines$/).click();
  await editor.page.locator(".coverage-deco-hit", { hasText: "45" }).waitFor();

  await editor.runCommand("Problems: Focus on Problems View");
  await problem(editor, new RegExp(`${CRASH}: write of 1 byte.*Ln 28, Col 3`)).waitFor();
  await problem(editor, "called from sensor_log_decode").click();
  await editor.waitForCursor("sensor_log.c", 63);
  await editor.keepPicture("finding", "editor-pictures");
}

export async function checkQuickFixes(editor: Workbench, server: CodeServer): Promise<void> {
  await editor.quickFix(28, "Debug");
  await editor.notification("No C++ debugger").getByRole("button", { name: "Copy Command" }).click();
  const copied = () => editor.page.evaluate(() => navigator.clipboard.readText());
  await eventually(copied).toContain("/input");
  for (const name of ["gdb", "lldb"]) await writeFile(path.join(server.folder, name), NO_DEBUGGER, { mode: 0o755 });
  const env = { PATH: `${server.folder}:${process.env.PATH}` };
  const { stdout, stderr } = await execa("sh", ["-c", `${await copied()}; kill -l $?`], { env });
  expect(stderr).toMatch(/ERROR: AddressSanitizer: stack-buffer-overflow.*in extend_label/s);
  expect(stdout).toBe("ABRT");

  await editor.quickFix(28, "Fix with chat");
  await editor.chat.locator(".user-text", { hasText: `/fix ${CRASH}` }).waitFor();

  await editor.quickFix(28, "Show the input");
  await editor.page.locator(".view-line", { hasText: /00000000\s+53\s4c\s47\s31.*\|SLG1/ }).waitFor();
  await editor.openFile("sensor_log.c");
}

export async function checkReplays(editor: Workbench, server: CodeServer, workspace: string): Promise<void> {
  const file = path.join(workspace, "sensor-log/sensor_log.c");
  const broken = await readFile(file, "utf8");
  await writeFile(file, `/* Two lines */\n/* more. */\n${broken.replace("+ length >=", "+ 1 + length >=")}`);
  await problem(editor, /Ln 30, Col 3\]$/).waitFor();
  await editor.editorLine("+ 1 +").waitFor();
  await editor.quickFix(30, "Replay");
  await editor.notification(`The ${CRASH} is gone`).waitFor();
  await problem(editor, CRASH).waitFor({ state: "hidden" });
  await editor.goToLine(46);
  await editor.lens("1 finding fixed").waitFor();

  await writeFile(file, broken);
  const cli = [path.join(server.extensionPath, "dist/cli.js"), "replay", await folderOf(workspace, CRASH)];
  expect((await execa(process.execPath, cli, { cwd: workspace, reject: false })).exitCode).toBe(1);
  await problem(editor, new RegExp(`${CRASH}.*Ln 28, Col 3`)).waitFor();
  await editor.runCommand("Notifications: Clear All Notifications");
}

export async function checkSurvivors(editor: Workbench): Promise<void> {
  await editor.openFile("fifo.sv");
  await editor.lens(/0 of \d+ mutants killed/).waitFor();
  await editor.goToLine(25);
  const mark = await editor.page.locator(".squiggly-hint").nth(2).boundingBox();
  await editor.page.mouse.move((mark?.x ?? 0) + 4, (mark?.y ?? 0) + 8);
  await editor.page.locator(".monaco-hover", { hasText: /No test notices this change: .* → / }).waitFor();
}

export async function checkDismissal(editor: Workbench, workspace: string): Promise<void> {
  await editor.openFile("stream_stage.sv");
  await editor.runCommand("Problems: Focus on Problems View");
  await problem(editor, /test_data_held.* fails at \d+ ns/).waitFor();
  await editor.quickFix(28, "Dismiss");
  await problem(editor, "data-changed").waitFor({ state: "hidden" });
  expect(existsSync(path.join(await folderOf(workspace, "data-changed"), "waveform.vcd"))).toBe(true);

  await editor.goToLine(3);
  await editor.reload();
  await editor.lens("1 finding dismissed").waitFor();
  await editor.runCommand("Problems: Focus on Problems View");
  await problem(editor, CRASH).waitFor();
  expect(await problem(editor, "data-changed").count()).toBe(0);
  await editor.tasks.getByRole("treeitem", { name: /varint_read.*can be resumed/ }).waitFor();
  await editor.runCommand("Faultline: Restore a Dismissed Finding");
  await problem(editor, "data-changed").waitFor();
}
