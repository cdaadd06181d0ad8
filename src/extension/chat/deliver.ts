import type { AskRequest } from "../../protocol/ask";
import { parseSlashCommand } from "../../protocol/slash-commands";
import * as vscode from "../vscode";
import { prepareToRun, requireFolder } from "../workspace-guards";
import { requireSelection } from "./active-selection";
import type { Conversation } from "./conversation";

const PICKERS: Record<string, string> = { fuzz: "faultline.fuzzFunction", verify: "faultline.verifyModule" };

/** Sends one message in the session on show, with what only the editor can add to it. */
export async function deliver(conversation: Conversation, request: AskRequest): Promise<unknown> {
  requireFolder();
  const { name = "", args = "" } = parseSlashCommand(request.text) ?? {};
  const picker = PICKERS[name];
  // With nothing named, the target is the one under the cursor.
  if (picker && !args && !request.selection) return vscode.commands.executeCommand(picker);
  if (picker || name === "fix") await prepareToRun();
  return conversation.run((app) => app.ask(request, { sessionId: conversation.id }));
}

/** `@selection` means what is selected when the message is written, not when its turn comes. */
export function withSelection(request: AskRequest): AskRequest {
  const mention = /(?<=^|\s)@selection\b/;
  if (!mention.test(request.text)) return request;
  const text = request.text.replace(mention, request.text.startsWith("/") ? "" : "the selection").trim();
  return { ...request, text, selection: request.selection ?? requireSelection() };
}
