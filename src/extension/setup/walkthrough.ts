import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import path from "node:path";
import { messageOf, UserError } from "../../protocol/errors";
import type { Outcome } from "../../protocol/findings";
import { reportError } from "../report-error";
import * as vscode from "../vscode";

const GREETED_KEY = "faultline.examplesGreeted";

/** What the walkthrough's buttons run, by the ids of their steps. The cursor is put at the text `at`. */
const TRIALS = new Map([
  ["fuzz", { file: "sensor-log/sensor_log.c", at: "sensor_log_decode(", command: "faultline.fuzzFunction" }],
  ["verify", { file: "stream-stage/stream_stage.sv", at: "module stream_stage", command: "faultline.verifyModule" }],
]);

/** The extension's own folder may be read-only, and is replaced by an update. */
function examplesFolder({ globalStorageUri }: vscode.ExtensionContext): vscode.Uri {
  return vscode.Uri.file(path.join(globalStorageUri.fsPath, "faultline-examples"));
}

function examplesAreOpen(context: vscode.ExtensionContext): boolean {
  return vscode.workspace.workspaceFolders?.[0]?.uri.fsPath === examplesFolder(context).fsPath;
}

/** Keeps what the user has changed. Unlike `cp`, it does not hand on a read-only mode. */
async function copyMissing(from: string, to: string): Promise<void> {
  await mkdir(to, { recursive: true });
  for (const entry of await readdir(from, { withFileTypes: true })) {
    const [source, copy] = [path.join(from, entry.name), path.join(to, entry.name)];
    if (entry.isDirectory()) await copyMissing(source, copy);
    else if (!existsSync(copy)) await writeFile(copy, await readFile(source));
  }
}

/** Ticks off the step that waits for this key. */
export const tick = (key: string) => vscode.commands.executeCommand("setContext", `faultline.walkthrough.${key}`, true);

function showStep({ extension }: vscode.ExtensionContext, step: string): Thenable<unknown> {
  const category = `${extension.id}#start`;
  return vscode.commands.executeCommand("workbench.action.openWalkthrough", { category, step });
}

async function openExamples(context: vscode.ExtensionContext, step: unknown): Promise<unknown> {
  const folder = examplesFolder(context);
  await copyMissing(context.asAbsolutePath("examples"), folder.fsPath).catch((cause: unknown) => {
    const fix = "Check that the folder can be written to, and that its disk has room.";
    throw new UserError(`The examples could not be copied to ${folder.fsPath} (${messageOf(cause)}). ${fix}`, {
      cause,
    });
  });
  if (!examplesAreOpen(context)) {
    await tick("examples");
    // A window with the user's own project in it is left as it is.
    const where = vscode.workspace.workspaceFolders?.length ? { forceNewWindow: true } : { forceReuseWindow: true };
    return vscode.commands.executeCommand("vscode.openFolder", folder, where);
  }

  const trial = TRIALS.get(String(step));
  if (!trial) return showStep(context, "fuzz");
  const document = await vscode.workspace.openTextDocument(vscode.Uri.joinPath(folder, trial.file));
  const cursor = document.positionAt(document.getText().indexOf(trial.at));
  const selection = new vscode.Range(cursor, cursor);
  await vscode.window.showTextDocument(document, { selection, viewColumn: vscode.ViewColumn.Two });
  const result = await vscode.commands.executeCommand<{ outcome: Outcome } | undefined>(trial.command, document.uri);
  return result?.outcome === "bug" ? tick(String(step)) : undefined;
}

/** Opening the examples starts a new extension host, in which the walkthrough has to go on. */
async function carryOn(context: vscode.ExtensionContext): Promise<void> {
  await tick("examples");
  if (context.workspaceState.get(GREETED_KEY)) return;
  await context.workspaceState.update(GREETED_KEY, true);
  await showStep(context, "fuzz");
}

export function registerWalkthrough(context: vscode.ExtensionContext): vscode.Disposable {
  if (examplesAreOpen(context)) carryOn(context).catch(reportError);
  return vscode.commands.registerCommand("faultline.openExamples", (step?: unknown) =>
    openExamples(context, step).catch(reportError),
  );
}
