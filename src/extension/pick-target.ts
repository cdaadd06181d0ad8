import path from "node:path";
import * as vscode from "vscode";
import type { App, Target } from "../app/api";
import { UserError } from "../protocol/errors";
import { plainLabel } from "./plain-text";

const MAX_FILES = 5000;
const NOT_SOURCES = "**/{.faultline,.git,node_modules}/**";

/** The menus in package.json name the same extensions. */
const MODES = {
  fuzz: { extensions: ["c", "h", "cc", "cpp", "cxx", "hh", "hpp"], files: "C or C++", noun: "function" },
  verify: { extensions: ["v", "sv"], files: "Verilog or SystemVerilog", noun: "module" },
};
type TargetMode = keyof typeof MODES;

export interface PickedTarget {
  file: string;
  /** Undefined when the file seems to have none: the engine then finds one, or says why it cannot. */
  target: Target | undefined;
  /** Whether no other target of the file has its name. */
  uniqueName: boolean;
}

function suits(mode: TargetMode, uri: vscode.Uri): boolean {
  return uri.scheme === "file" && MODES[mode].extensions.includes(path.extname(uri.path).slice(1).toLowerCase());
}

async function pickFile(mode: TargetMode): Promise<vscode.Uri | undefined> {
  const active = vscode.window.activeTextEditor?.document.uri;
  if (active && suits(mode, active)) return active;

  const { extensions, files } = MODES[mode];
  const found = await vscode.workspace.findFiles(`**/*.{${extensions.join(",")}}`, NOT_SOURCES, MAX_FILES);
  if (found.length === 0) throw new UserError(`This workspace has no ${files} file to ${mode}. Open one that has.`);
  const items = found
    .map((uri) => ({ label: plainLabel(vscode.workspace.asRelativePath(uri)), uri }))
    .sort((a, b) => a.label.localeCompare(b.label));
  return (await vscode.window.showQuickPick(items, { placeHolder: `Choose a file to ${mode}` }))?.uri;
}

/** The innermost target that holds the cursor. */
function underCursor(uri: vscode.Uri, targets: Target[]): Target | undefined {
  const editor = vscode.window.activeTextEditor;
  if (editor?.document.uri.toString() !== uri.toString()) return undefined;
  const cursor = editor.selection.start.line + 1;
  return targets.findLast(({ line, endLine }) => line <= cursor && cursor <= endLine);
}

async function pickFromList(mode: TargetMode, targets: Target[]): Promise<Target | undefined> {
  const items = targets.map((target) => ({ label: target.name, description: `line ${target.line}`, target }));
  const placeHolder = `Choose a ${MODES[mode].noun} to ${mode}`;
  return (await vscode.window.showQuickPick(items, { placeHolder }))?.target;
}

/**
 * The function or module under the cursor, or else the one that the user picks. Undefined if they pick none.
 * A click in the Explorer has no cursor, and needs no question about a file with one target.
 */
export async function pickTarget(
  app: App,
  mode: TargetMode,
  click: { uri: vscode.Uri | undefined; inExplorer: boolean },
): Promise<PickedTarget | undefined> {
  const uri = click.uri ?? (await pickFile(mode));
  if (!uri) return undefined;
  const file = uri.fsPath;
  const targets = await app.targets(file, mode);
  if (targets.length <= (click.inExplorer ? 1 : 0)) return { file, target: targets[0], uniqueName: true };

  const target = (click.inExplorer ? undefined : underCursor(uri, targets)) ?? (await pickFromList(mode, targets));
  return target && { file, target, uniqueName: targets.filter(({ name }) => name === target.name).length === 1 };
}
