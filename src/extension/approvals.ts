import { once } from "node:events";
import * as vscode from "vscode";
import type { Approval, ApprovalRequest } from "../protocol/host";
import { plainMessage } from "./plain-text";

const APPROVE = "Approve";
const REJECT = "Reject";

async function ask({ kind, title, detail }: ApprovalRequest, signal: AbortSignal): Promise<Approval> {
  // A review needs the editor, to read what is reviewed. A command or an edit is shown whole, in a dialog.
  const chosen = await (kind === "review"
    ? vscode.window.showWarningMessage(plainMessage(`${title}: ${detail}`), APPROVE, REJECT)
    : vscode.window.showWarningMessage(title, { modal: true, detail }, APPROVE, REJECT));
  if (chosen === APPROVE) return { answer: "approved" };
  if (chosen !== REJECT || signal.aborted) return { answer: "unanswered" };

  const comment = await vscode.window.showInputBox({ title, prompt: "What should change?", ignoreFocusOut: true });
  return { answer: "rejected", ...(comment && { comment }) };
}

/** Asks the user, and stops waiting for them when the run is stopped. */
export async function askForApproval(request: ApprovalRequest, signal: AbortSignal): Promise<Approval> {
  signal.throwIfAborted();
  const stopped = once(signal, "abort").then(() => Promise.reject(signal.reason));
  return Promise.race([ask(request, signal), stopped]);
}
