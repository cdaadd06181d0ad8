import { once } from "node:events";
import type { Approval, ApprovalRequest } from "../../protocol/host";
import { plainMessage } from "../plain-text";
import { Signal } from "../signal";
import * as vscode from "../vscode";

const APPROVE = "Approve";
const REJECT = "Reject";

/** The questions that wait as cards in the sidebar, by the id of their Part. */
const waitingCards = new Map<string, (approval: Approval) => void>();
/** A card has begun to wait. */
export const cardAsked = new Signal<ApprovalRequest>();

/** False if no run in this window waits on that card. */
export function answerCard(partId: string, approval: Approval): boolean {
  waitingCards.get(partId)?.(approval);
  return waitingCards.delete(partId);
}

async function ask({ kind, title, detail }: ApprovalRequest, signal: AbortSignal): Promise<Approval> {
  // A review needs the editor, to read what is reviewed. Anything else is shown whole, in a dialog.
  const chosen = await (kind === "review" || kind === "download"
    ? vscode.window.showWarningMessage(plainMessage(`${title}: ${detail}`), APPROVE, REJECT)
    : vscode.window.showWarningMessage(title, { modal: true, detail }, APPROVE, REJECT));
  if (chosen === APPROVE) return { answer: "approved" };
  if (chosen !== REJECT || signal.aborted) return { answer: "unanswered" };

  if (kind === "download") return { answer: "rejected" };

  const comment = await vscode.window.showInputBox({ title, prompt: "What should change?", ignoreFocusOut: true });
  return { answer: "rejected", ...(comment && { comment }) };
}

/** Asks the user, and stops waiting for them when the run is stopped. */
export async function askForApproval(request: ApprovalRequest, signal: AbortSignal): Promise<Approval> {
  signal.throwIfAborted();
  const stopped = once(signal, "abort").then(() => Promise.reject(signal.reason));
  const { card } = request;
  if (!card) return Promise.race([ask(request, signal), stopped]);
  const answered = new Promise<Approval>((answer) => waitingCards.set(card.partId, answer));
  cardAsked.fire(request);
  return Promise.race([answered, stopped]).finally(() => waitingCards.delete(card.partId));
}
