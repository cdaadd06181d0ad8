import * as vscode from "../vscode";
import { prepareToRun } from "../workspace-guards";
import type { Services } from "./command";

const REF_KEY = "faultline.changedSince";

/** What was clicked in the Explorer. From the palette, the workspace's folder, or the one that the user picks of several. */
async function placeOf(clicked: unknown): Promise<string | undefined> {
  await prepareToRun();
  if (clicked instanceof vscode.Uri) return clicked.fsPath;
  const [first, second] = vscode.workspace.workspaceFolders ?? [];
  return (second ? await vscode.window.showWorkspaceFolderPick() : first)?.uri.fsPath;
}

async function fuzzFolder({ conversation, chat }: Services, clicked?: unknown) {
  const file = await placeOf(clicked);
  if (!file) return undefined;
  await chat.reveal();
  return conversation.run((app) => app.fuzzAll({ file }));
}

async function verifyFolder({ conversation, chat }: Services, clicked?: unknown) {
  const source = await placeOf(clicked);
  if (!source) return undefined;
  await chat.reveal();
  return conversation.run((app) => app.verifyAll({ source }));
}

async function askForRef({ workspaceState }: vscode.ExtensionContext): Promise<string | undefined> {
  const typed = await vscode.window.showInputBox({
    title: "Fuzz What Changed",
    prompt: "Since which branch, tag or commit? HEAD means the work that is not committed yet.",
    value: workspaceState.get<string>(REF_KEY) ?? "HEAD",
    validateInput: (text) => (text.trim() ? undefined : "Name one, such as HEAD or origin/main."),
  });
  if (typed) await workspaceState.update(REF_KEY, typed.trim());
  return typed?.trim();
}

/** A key binding or a task may give the ref. */
async function fuzzChanged({ context, conversation, chat }: Services, given?: unknown) {
  const file = await placeOf(undefined);
  const changed = file && (typeof given === "string" ? given : await askForRef(context));
  if (!file || !changed) return undefined;
  await chat.reveal();
  return conversation.run((app) => app.fuzzAll({ file, changed }));
}

/** A menu entry has one title, so a file has a command of its own. */
export const CAMPAIGN_COMMANDS = { fuzzFolder, fuzzFile: fuzzFolder, verifyFolder, fuzzChanged };
