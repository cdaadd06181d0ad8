import * as vscode from "vscode";
import type { App, ResumableRun } from "../app/api";
import { plainLabel } from "./plain-text";

function when(time: number): string {
  return new Date(time).toLocaleString(vscode.env.language, { dateStyle: "medium", timeStyle: "short" });
}

/** The id of the session that the user picks from this workspace's history. */
export async function pickSession(app: App, shownId: string | undefined): Promise<string | undefined> {
  const items = (await app.sessions()).map(({ id, title, updatedAt }) => ({
    id,
    label: plainLabel(title),
    description: when(updatedAt) + (id === shownId ? " (open)" : ""),
  }));
  if (items.length === 0) {
    void vscode.window.showInformationMessage("This workspace has no chats or runs yet.");
    return undefined;
  }
  const options = { placeHolder: "Open an earlier chat or run", matchOnDescription: true };
  return (await vscode.window.showQuickPick(items, options))?.id;
}

/** The unfinished run of the session on show, or else the one that the user picks. */
export async function pickRunToResume(
  runs: ResumableRun[],
  shownId: string | undefined,
): Promise<ResumableRun | undefined> {
  if (runs.length === 0) {
    void vscode.window.showInformationMessage("No run is waiting to be resumed.");
    return undefined;
  }
  const shown = runs.find((run) => run.sessionId === shownId);
  if (shown) return shown;
  const items = runs.map((run) => ({ label: plainLabel(run.title), description: when(run.startedAt), run }));
  return (await vscode.window.showQuickPick(items, { placeHolder: "Choose a run to resume" }))?.run;
}
