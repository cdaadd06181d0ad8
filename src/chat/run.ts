import { loadPrompt } from "../agent/prompts";
import type { AskRequest } from "../protocol/ask";
import { UserError } from "../protocol/errors";
import type { ChatReport } from "../protocol/results";
import { parseSlashCommand } from "../protocol/slash-commands";
import type { RunContext } from "../run/context";
import { type ChatSetup, converse } from "./converse";
import { undoTurn } from "./edits/undo";
import { chooseFinding } from "./fixes/choose-finding";
import { describeReplay } from "./fixes/evidence-text";
import { FixLedger } from "./fixes/ledger";
import { withAttachments } from "./input/attachments";
import { compactNow, permissions, search } from "./input/commands";

/** Takes the model's view of the session back to before an earlier turn. What is stored and shown stays. */
function rewind({ stream }: RunContext, replaces: string): void {
  const earlier = stream.session.transcriptBefore(replaces);
  if (!earlier) throw new UserError("The message to replace is not in this chat. Send this as a new one.");
  stream.session.saveTranscript(earlier);
  stream.say("The model no longer sees the message that this replaces, or what followed it. Edits to files stay.", {
    kind: "resend",
    replaces,
  });
}

/** `/fix`: replays the finding first, so that one that is gone already needs no model. */
async function fix(run: RunContext, setup: ChatSetup, args: string): Promise<ChatReport> {
  const { dir, wish } = await chooseFinding(run, args);
  const fixes = await FixLedger.open(run, setup.modes);
  const replay = await run.stream.step(
    "replay",
    "replay_finding",
    { dir },
    () => setup.modes.replay({ ...run, stream: run.stream.under("replay") }, dir),
    (report) => ({ success: true, summary: describeReplay(report) }),
  );
  fixes.replayed(replay);
  if (replay.status === "present") {
    const question = loadPrompt("chat/fix", { replay: describeReplay(replay), wish });
    return converse(run, setup, fixes, question);
  }
  await fixes.judge();
  return { text: "", ...fixes.report() };
}

/** One chat turn: a question, or a slash command other than `/fuzz` and `/verify`, which are runs of their own. */
export async function runChat(run: RunContext, request: AskRequest, setup: ChatSetup): Promise<ChatReport> {
  if (!request.text.trim()) throw new UserError("The question is empty. Ask something about the code.");
  if (request.replaces) rewind(run, request.replaces);
  const command = parseSlashCommand(request.text);
  switch (command?.name) {
    case "fix":
      return fix(run, setup, command.args);
    case "search":
      return search(run, command.args);
    case "undo":
      return undoTurn(run, request.turn);
    case "compact":
      return compactNow(run);
    case "permissions":
      return permissions(run, command.args);
    default:
      return converse(run, setup, await FixLedger.open(run, setup.modes), await withAttachments(run, request));
  }
}
