import * as vscode from "vscode";
import { describeClean } from "../protocol/containment";
import { fixCommand } from "../protocol/slash-commands";
import { requireSelection } from "./active-selection";
import type { ChatView } from "./chat-view";
import { checkToolchain } from "./check-toolchain";
import type { Conversation } from "./conversation";
import type { Engine } from "./engine";
import { pickGradeRequest } from "./grade";
import { browseHistory } from "./history";
import { pickFinding } from "./pick-finding";
import { pickRunToResume } from "./pick-session";
import { pickTarget } from "./pick-target";
import { plainMessage } from "./plain-text";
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

async function gradeTestbench({ conversation, chat }: Services, ...args: unknown[]) {
  await prepareToRun();
  const request = await pickGradeRequest(clickOf(args).uri);
  if (!request) return undefined;
  await chat.reveal();
  return conversation.run((app) => app.grade(request));
}

async function askAboutSelection({ chat }: Services) {
  await chat.compose({ selection: requireSelection() });
}

async function fixFinding({ engine, chat }: Services, given?: unknown) {
  const dir = typeof given === "string" ? given : await pickFinding(await engine.app());
  if (!dir) return;
  await chat.reveal();
  chat.send({ text: fixCommand(dir) });
}

async function undoTurn({ chat, conversation }: Services) {
  await conversation.restore();
  await chat.reveal();
  chat.send({ text: "/undo" });
}

async function newChat({ conversation, chat }: Services) {
  conversation.clear();
  await chat.compose();
}

async function history({ engine, conversation, chat }: Services, sessionId?: unknown) {
  const id = typeof sessionId === "string" ? sessionId : await browseHistory(await engine.app(), conversation);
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
  gradeTestbench,
  askAboutSelection,
  fixFinding,
  undoTurn,
  newChat,
  history,
  resume,
  stop: async ({ engine }) => (await engine.app()).stop(),
  selectModel: async ({ engine, context }) => selectModel(await engine.app(), context.secrets),
  clean: async ({ engine }) => {
    const text = describeClean(await (await engine.app()).clean()).join(" ");
    void vscode.window.showInformationMessage(plainMessage(text));
  },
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
