import type { ResumableRun } from "../../app/api";
import { describeClean } from "../../protocol/containment";
import { requireSelection } from "../chat/active-selection";
import { browseHistory } from "../chat/history";
import { pickRunToResume } from "../chat/pick-session";
import { plainMessage } from "../plain-text";
import { reportError } from "../report-error";
import { checkToolchain } from "../setup/check-toolchain";
import { selectModel } from "../setup/select-model";
import { TaskRow } from "../tasks/tasks-view";
import * as vscode from "../vscode";
import { prepareToRun } from "../workspace-guards";
import { CAMPAIGN_COMMANDS } from "./campaign-commands";
import type { Command, Services } from "./command";
import { FINDING_COMMANDS } from "./finding-commands";
import { pickGradeRequest } from "./grade";
import { pickTarget } from "./pick-target";
import { RESULT_COMMANDS } from "./result-commands";

/** A menu passes the file that was clicked. The Explorer's also passes the selected files, and a CodeLens its line. */
function clickOf([first, second]: unknown[]) {
  const line = (second as { line?: unknown } | undefined)?.line;
  return {
    uri: first instanceof vscode.Uri ? first : undefined,
    inExplorer: Array.isArray(second),
    line: typeof line === "number" ? line : undefined,
  };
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

async function resume({ conversation, chat }: Services, chosen?: ResumableRun) {
  await prepareToRun();
  await conversation.refreshResumable();
  const run = chosen ?? (await pickRunToResume(conversation.resumableRuns, conversation.id));
  if (!run) return undefined;
  // A run outlives its session, and then goes on in a new one.
  await conversation.show(run.sessionId).catch(() => undefined);
  await chat.reveal();
  return conversation.run((app) => app.resume(run.id));
}

const COMMANDS: Record<string, Command> = {
  ...CAMPAIGN_COMMANDS,
  fuzzFunction,
  verifyModule,
  gradeTestbench,
  askAboutSelection,
  ...FINDING_COMMANDS,
  ...RESULT_COMMANDS,
  undoTurn,
  newChat,
  history,
  resume: (services) => resume(services),
  async stop({ engine, board }) {
    for (const { cancel } of board.queued) cancel();
    await (await engine.app()).stop();
  },
  resumeTask: (services, row) => resume(services, row instanceof TaskRow ? row.resumes : undefined),
  stopTask: async (_services, row) => row instanceof TaskRow && row.stop?.(),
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
