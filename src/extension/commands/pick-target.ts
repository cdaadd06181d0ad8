import type { App, Target } from "../../app/api";
import { UserError } from "../../protocol/errors";
import { plainLabel } from "../plain-text";
import { modeOf, SOURCE_KINDS, type TargetMode } from "../source-kinds";
import * as vscode from "../vscode";

const MAX_FILES = 5000;
const NOT_SOURCES = "**/{.faultline,.git,node_modules,.venv,site-packages}/**";

export interface PickedTarget {
  file: string;
  /** Undefined when the file seems to have none: the engine then finds one, or says why it cannot. */
  target: Target | undefined;
  /** Whether no other target of the file has its name. */
  uniqueName: boolean;
}

function suits(mode: TargetMode, uri: vscode.Uri): boolean {
  return uri.scheme === "file" && modeOf(uri.path) === mode;
}

async function pickFile(mode: TargetMode): Promise<vscode.Uri | undefined> {
  const active = vscode.window.activeTextEditor?.document.uri;
  if (active && suits(mode, active)) return active;

  const { extensions, files } = SOURCE_KINDS[mode];
  const found = await vscode.workspace.findFiles(`**/*.{${extensions.join(",")}}`, NOT_SOURCES, MAX_FILES);
  if (found.length === 0) throw new UserError(`This workspace has no ${files} file to ${mode}. Open one that has.`);
  const items = found
    .map((uri) => ({ label: plainLabel(vscode.workspace.asRelativePath(uri)), uri }))
    .sort((a, b) => a.label.localeCompare(b.label));
  return (await vscode.window.showQuickPick(items, { placeHolder: `Choose a file to ${mode}` }))?.uri;
}

/** The innermost target that holds the line of a CodeLens, or else the cursor. */
function underCursor(uri: vscode.Uri, targets: Target[], lensLine: number | undefined): Target | undefined {
  const editor = vscode.window.activeTextEditor;
  const isActive = editor?.document.uri.toString() === uri.toString();
  const cursor = lensLine ?? (isActive ? editor.selection.start.line + 1 : 0);
  return targets.findLast(({ line, endLine }) => line <= cursor && cursor <= endLine);
}

async function pickFromList(mode: TargetMode, targets: Target[]): Promise<Target | undefined> {
  const items = targets.map((target) => ({ label: target.name, description: `line ${target.line}`, target }));
  const placeHolder = `Choose a ${SOURCE_KINDS[mode].noun} to ${mode}`;
  return (await vscode.window.showQuickPick(items, { placeHolder }))?.target;
}

/**
 * The function or module under the cursor, or else the one that the user picks. Undefined if they pick none.
 * A click in the Explorer has no cursor, and needs no question about a file with one target.
 */
export async function pickTarget(
  app: App,
  mode: TargetMode,
  click: { uri: vscode.Uri | undefined; inExplorer: boolean; line?: number | undefined },
): Promise<PickedTarget | undefined> {
  const uri = click.uri ?? (await pickFile(mode));
  if (!uri) return undefined;
  const file = uri.fsPath;
  const targets = await app.targets(file, mode);
  if (targets.length <= (click.inExplorer ? 1 : 0)) return { file, target: targets[0], uniqueName: true };

  const target =
    (click.inExplorer ? undefined : underCursor(uri, targets, click.line)) ?? (await pickFromList(mode, targets));
  return target && { file, target, uniqueName: targets.filter(({ name }) => name === target.name).length === 1 };
}
