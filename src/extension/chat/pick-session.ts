import type { ResumableRun } from "../../app/api";
import { plainLabel } from "../plain-text";
import * as vscode from "../vscode";

export function when(time: number): string {
  return new Date(time).toLocaleString(vscode.env.language, { dateStyle: "medium", timeStyle: "short" });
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
