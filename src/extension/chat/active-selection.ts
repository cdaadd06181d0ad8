import { UserError } from "../../protocol/errors";
import type { CodeSelection } from "../../protocol/webview";
import * as vscode from "../vscode";

/** The lines that are selected in the active editor, or else its whole file. */
export function requireSelection(): CodeSelection {
  const editor = vscode.window.activeTextEditor;
  if (editor?.document.uri.scheme !== "file" || !vscode.workspace.getWorkspaceFolder(editor.document.uri)) {
    throw new UserError("Chat reads only this workspace's files. Open one of them, and select the code to ask about.");
  }
  const { start, end, isEmpty } = editor.selection;
  // A selection of whole lines ends at the start of the next one.
  const lines = { startLine: start.line + 1, endLine: end.character === 0 ? end.line : end.line + 1 };
  return { file: editor.document.uri.fsPath, ...(!isEmpty && lines) };
}
