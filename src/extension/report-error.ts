import { isCancelled, isUserError, messageOf } from "../protocol/errors";
import { ACTION_TITLES } from "../protocol/presentation";
import { plainMessage } from "./plain-text";
import * as vscode from "./vscode";

/** Shows an error as a notification, with a button for the command that mends it if there is one. */
export function reportError(error: unknown): void {
  if (isCancelled(error)) return;
  if (!isUserError(error)) console.error(error);
  const action = isUserError(error) ? error.action : undefined;
  const buttons = action ? [ACTION_TITLES[action]] : [];
  void vscode.window.showErrorMessage(plainMessage(messageOf(error)), ...buttons).then((chosen) => {
    if (chosen) void vscode.commands.executeCommand(`faultline.${action}`);
  });
}
