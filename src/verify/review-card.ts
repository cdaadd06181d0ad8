import type { Approval, ApprovalRequest } from "../protocol/host";
import { codeBlock, escapeMarkdown } from "../protocol/markdown";
import type { Decision, ViewOf } from "../protocol/parts";
import type { RunContext } from "../run/context";

/** Asks for a person's judgement of a stage, and shows the question and its answer as the Part `key`. */
export async function askForReview(
  { stream, host, signal }: RunContext,
  key: string,
  request: ApprovalRequest,
  subject: Pick<ViewOf<"review">, "stage" | "files" | "proposal">,
): Promise<Approval> {
  const { title, detail } = request;
  const show = (decision: Decision, comment?: string) =>
    stream.put(key, {
      type: "text",
      text: `${escapeMarkdown(title)}\n\n${codeBlock(detail)}`,
      view: { kind: "review", decision, title, ...subject, ...(comment && { comment }) },
    });
  let approval: Approval = { answer: "unanswered" };
  show("waiting");
  try {
    const card = { sessionId: stream.session.id, partId: stream.idOf(key) };
    approval = await host.approve({ ...request, card }, signal);
    return approval;
  } finally {
    show(approval.answer, approval.comment);
  }
}
