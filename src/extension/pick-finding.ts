import * as vscode from "vscode";
import type { App } from "../app/api";
import { UserError } from "../protocol/errors";
import { plainLabel } from "./plain-text";

/** The folder of the workspace's only finding, or of the one that the user picks. */
export async function pickFinding(app: App): Promise<string | undefined> {
  const items = (await app.findings()).map(({ kind, verdict, file, line, message, dir }) => ({
    label: plainLabel(`${kind} at ${file}:${line}`),
    description: verdict,
    detail: plainLabel(message),
    dir,
  }));
  if (items.length === 0) throw new UserError("There is no finding to fix. Fuzz a function or verify a module first.");
  if (items.length === 1) return items[0]?.dir;
  return (await vscode.window.showQuickPick(items, { placeHolder: "Choose a finding to fix", matchOnDetail: true }))
    ?.dir;
}
