// Takes the place of the extension's bundle, and times the loading of that and its `activate`.
import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import * as vscode from "vscode";
import { queuedMs } from "./queued";

export function activate(context: vscode.ExtensionContext): void {
  const [queued, start] = [queuedMs(), performance.now()];
  createRequire(__filename)("./timed.js").activate(context);
  const times = { totalMs: performance.now() - start, queuedMs: queuedMs() - queued };
  const workspace = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? "";
  writeFileSync(path.join(workspace, "activation.json"), JSON.stringify(times));
}
