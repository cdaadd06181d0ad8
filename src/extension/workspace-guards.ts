import { UserError } from "../protocol/errors";
import * as vscode from "./vscode";

export function requireFolder(): void {
  if (vscode.workspace.workspaceFolders?.length) return;
  throw new UserError("Faultline works on a project. Open its folder first, with File > Open Folder.");
}

/** Fuzz and Verify build what is on disk, so it has to be what the user sees. */
export async function prepareToRun(): Promise<void> {
  requireFolder();
  if (!vscode.workspace.isTrusted) {
    throw new UserError(
      'This builds and runs the code of a workspace that is not trusted. To allow that, run "Workspaces: Manage Workspace Trust".',
    );
  }
  for (const document of vscode.workspace.textDocuments) {
    if (!document.isDirty || !vscode.workspace.getWorkspaceFolder(document.uri) || document.isUntitled) continue;
    if (await document.save()) continue;
    const file = vscode.workspace.asRelativePath(document.uri);
    throw new UserError(`${file} could not be saved. Save or revert it, then try again.`);
  }
}
