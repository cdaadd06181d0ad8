import { loadPrompt } from "../../agent/prompts";
import type { ToolOutcome } from "../../agent/tool";
import type { Approval, ApprovalRequest } from "../../protocol/host";
import type { Decision } from "../../protocol/parts";
import type { Stream } from "../../session/stream";
import type { Turn } from "../turn";

/** The key, under a tool call, of the Part that shows its question. */
export const CARD = "card";

/** Puts a question to the user. `show` writes the Part `CARD` to `stream`, before the answer and after it. */
export async function askUser(
  turn: Turn,
  stream: Stream,
  request: ApprovalRequest,
  show: (decision: Decision, remembered?: boolean) => void,
): Promise<Approval> {
  let approval: Approval = { answer: "unanswered" };
  show("waiting");
  try {
    const card = { sessionId: stream.session.id, partId: stream.idOf(CARD) };
    approval = await turn.host.approve({ ...request, card }, turn.signal);
  } finally {
    show(approval.answer, approval.remember);
  }
  if (approval.answer === "unanswered") turn.unanswered.push(request.title);
  return approval;
}

/** Tells the model that what it asked for was not done. */
export function refusal({ answer, comment }: Approval): ToolOutcome {
  if (answer === "unanswered") return { success: false, summary: loadPrompt("chat/unanswered") };
  return { success: false, summary: loadPrompt("chat/rejected", { comment: comment ? `They said: ${comment}` : "" }) };
}

/** Tells the user what was left undone for want of an answer. */
export function notApproved(titles: readonly string[]): string {
  return `Not done, since nobody approved it: ${[...new Set(titles)].join("; ")}. Answer in a terminal, or pass --yes.`;
}
