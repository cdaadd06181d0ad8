import type { Tool, ToolCallScope, ToolOutcome } from "../../agent/tool";
import { UserError } from "../../protocol/errors";
import { codeBlock, escapeMarkdown } from "../../protocol/markdown";
import type { Decision } from "../../protocol/parts";
import type { Turn } from "../turn";
import { askUser, CARD, refusal } from "./ask-user";
import { type Rule, StandingRules } from "./standing-rules";

/** Something that may do anything, as the user is asked about it. */
type Action = Pick<Rule, "kind" | "subject"> & { title: string; detail: string };

/** Does `work` if the workspace is trusted and the user allows it, now or by a standing rule. */
export async function withPermission(
  turn: Turn,
  { stream, nested = stream }: ToolCallScope,
  { kind, subject, title, detail }: Action,
  work: () => Promise<ToolOutcome>,
): Promise<ToolOutcome> {
  if (!turn.host.trusted())
    throw new UserError("Not run: the workspace is not trusted. Only the user can change that.");
  const covers = kind === "tool" ? `every call of ${subject}, with any arguments` : undefined;
  const show = (decision: Decision, remembered?: boolean): void =>
    nested.put(CARD, {
      type: "text",
      text: `${escapeMarkdown(title)}\n\n${codeBlock(detail)}`,
      view: { kind: "approval", decision, title, detail, covers, remembered },
    });

  const rules = new StandingRules(turn.workspace.root);
  const standing = await rules.answerFor(kind, subject);
  if (standing) show(standing === "always" ? "approved" : "rejected", true);
  if (standing === "never") return refusal({ answer: "rejected", comment: "Never run this." });
  if (!standing) {
    const approval = await askUser(turn, nested, { kind, title, detail, canRemember: true, covers }, show);
    if (approval.remember)
      await rules.add({ kind, subject, answer: approval.answer === "approved" ? "always" : "never" });
    if (approval.answer !== "approved") return refusal(approval);
  }
  return turn.fixes.watching(work);
}

/** A tool from outside Faultline, which runs only with the same approval as a command. */
export function needingPermission(tool: Tool): Tool<Turn> {
  return {
    ...tool,
    readOnly: false,
    run: (args, turn, call) =>
      withPermission(
        turn,
        call,
        { kind: "tool", subject: tool.name, title: `Use ${tool.name}`, detail: JSON.stringify(args, null, 2) },
        () => tool.run(args, undefined, call),
      ),
  };
}
