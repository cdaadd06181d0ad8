import * as vscode from "vscode";
import { UserError } from "../protocol/errors";
import type { ChatView } from "./chat-view";
import { checkToolchain } from "./check-toolchain";
import type { Conversation } from "./conversation";
import type { Engine } from "./engine";
import { pickRunToResume, pickSession } from "./pick-session";
import { pickTarget } from "./pick-target";
import { reportError } from "./report-error";
import { selectModel } from "./select-model";
import { prepareToRun } from "./workspace-guards";

interface Services {
  context: vscode.ExtensionContext;
  engine: Engine;
  conversation: Conversation;
  chat: ChatView;
}

type Command = (services: Services, ...args: unknown[]) => Thenable<unknown>;

/** A menu passes the file that was clicked, and the Explorer's also passes the list of selected files. */
function clickOf([first, second]: unknown[]) {
  return { uri: first instanceof vscode.Uri ? first : undefined, inExplorer: Array.isArray(second) };
}

async function fuzzFunction({ engine, conversation, chat }: Services, ...args: unknown[]) {
  await prepareToRun();
  const picked = await pickTarget(await engine.app(), "fuzz", clickOf(args));
  if (!picked) return undefined;
  const { file, target, uniqueName } = picked;
  await chat.reveal();
  return conversation.run((app) => app.fuzz({ file, function: uniqueName ? target?.name : `:${target?.line}` }));
}

async function verifyModule({ engine, conversation, chat }: Services, ...args: unknown[]) {
  await prepareToRun();
  const picked = await pickTarget(await engine.app(), "verify", clickOf(args));
  if (!picked) return undefined;
  await chat.reveal();
  return conversation.run((app) => app.verify({ source: picked.file, top: picked.target?.name }));
}

async function askAboutSelection({ chat }: Services) {
  const editor = vscode.window.activeTextEditor;
  if (editor?.document.uri.scheme !== "file" || !vscode.workspace.getWorkspaceFolder(editor.document.uri)) {
    throw new UserError("Chat reads only this workspace's files. Open one of them, and select the code to ask about.");
  }
  const { start, end, isEmpty } = editor.selection;
  // A selection of whole lines ends at the start of the next one.
  const lines = { startLine: start.line + 1, endLine: end.character === 0 ? end.line : end.line + 1 };
  await chat.compose({ selection: { file: editor.document.uri.fsPath, ...(!isEmpty && lines) } });
}

async function newChat({ conversation, chat }: Services) {
  conversation.clear();
  await chat.compose();
}

async function history({ engine, conversation, chat }: Services, sessionId?: unknown) {
  const id = typeof sessionId === "string" ? sessionId : await pickSession(await engine.app(), conversation.id);
  if (!id) return;
  await conversation.show(id);
  await chat.reveal();
  await conversation.refreshResumable();
}

async function resume({ conversation, chat }: Services) {
  await prepareToRun();
  await conversation.refreshResumable();
  const run = await pickRunToResume(conversation.resumableRuns, conversation.id);
  if (!run) return undefined;
  await conversation.show(run.sessionId);
  await chat.reveal();
  return conversation.run((app) => app.resume(run.id));
}

const COMMANDS: Record<string, Command> = {
  fuzzFunction,
  verifyModule,
  askAboutSelection,
  newChat,
  history,
  resume,
  stop: async ({ engine }) => (await engine.app()).stop(),
  selectModel: async ({ engine, context }) => selectModel(await engine.app(), context.secrets),
  doctor: ({ engine, context }) => checkToolchain(engine, context.asAbsolutePath("dist/cli.js")),
  openSettings: ({ context }) =>
    vscode.commands.executeCommand("workbench.action.openSettings", `@ext:${context.extension.id}`),
};

/** A command that starts a run resolves to its result. A failure is shown to the user and not thrown. */
export function registerCommands(services: Services): vscode.Disposable {
  const registered = Object.entries(COMMANDS).map(([name, command]) =>
    vscode.commands.registerCommand(`faultline.${name}`, (...args: unknown[]) =>
      command(services, ...args).then(undefined, reportError),
    ),
  );
  return vscode.Disposable.from(...registered);
}
