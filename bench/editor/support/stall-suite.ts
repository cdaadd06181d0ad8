// Runs inside the extension host, and times how long its thread is kept from a timer while Faultline works.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import { queuedMs } from "./queued";
import { CONTROL_MS, RESULTS_FILE, type Stall, type Stalls } from "./stalls";

const TICK_MS = 5;
/** For the editor's own extensions to start, before; for the views to catch up, after. */
const SETTLE_MS = 3000;

const inWorkspace = (file: string) => path.join(vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? "", file);

async function watch(work: () => Promise<unknown>): Promise<Stall> {
  const start = performance.now();
  const stall = { longestMs: 0, queuedMs: 0, ownLongestMs: 0, seconds: 0 };
  let last = { at: start, queued: queuedMs() };
  const timer = setInterval(() => {
    const now = { at: performance.now(), queued: queuedMs() };
    const [gap, queued] = [now.at - last.at, now.queued - last.queued];
    if (gap > stall.longestMs) Object.assign(stall, { longestMs: gap, queuedMs: queued });
    stall.ownLongestMs = Math.max(stall.ownLongestMs, gap - queued);
    last = now;
  }, TICK_MS);
  await work();
  stall.seconds = (performance.now() - start) / 1000;
  await sleep(SETTLE_MS);
  clearInterval(timer);
  return stall;
}

async function runAt(command: string, file: string, line: number): Promise<string | undefined> {
  const selection = new vscode.Range(line - 1, 0, line - 1, 0);
  await vscode.window.showTextDocument(vscode.Uri.file(inWorkspace(file)), { selection });
  return (await vscode.commands.executeCommand<{ outcome: string } | undefined>(command))?.outcome;
}

/** A call chain needs every file's whole outline, so it answers only when the index is complete. */
async function buildIndex(): Promise<void> {
  const input = { methodName: "PyList_Append", direction: "callers", depth: 1 };
  const { content } = await vscode.lm.invokeTool("faultline_call_chain", { input, toolInvocationToken: undefined });
  assert.match(JSON.stringify(content), /listobject\.c/);
}

export async function run(): Promise<void> {
  await vscode.extensions.getExtension("faultline.faultline")?.activate();
  // The first editor to open starts extensions of VS Code's own, on this same thread.
  await vscode.window.showTextDocument(vscode.Uri.file(inWorkspace("sensor-log/varint.h")));
  await sleep(3 * SETTLE_MS);
  const stalls: Stalls = {
    idle: await watch(async () => {}),
    fuzz: await watch(async () => {
      assert.equal(await runAt("faultline.fuzzFunction", "sensor-log/sensor_log.c", 47), "bug");
      assert.equal(await runAt("faultline.fuzzFunction", "sensor-log/varint.c", 5), "clean");
    }),
    verify: await watch(async () => {
      assert.equal(await runAt("faultline.verifyModule", "stream-stage/stream_stage.sv", 5), "bug");
    }),
    index: await watch(async () => {
      await vscode.workspace.fs.rename(
        vscode.Uri.file(inWorkspace("../cpython")),
        vscode.Uri.file(inWorkspace("cpython")),
      );
      await buildIndex();
    }),
    control: await watch(async () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, CONTROL_MS)),
  };
  writeFileSync(inWorkspace(RESULTS_FILE), JSON.stringify(stalls));
}
