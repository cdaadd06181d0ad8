import { OverviewReader } from "../app/overview-reader";
import { registerAgentTools } from "./agent-tools";
import { ChatView } from "./chat/chat-view";
import { Conversation } from "./chat/conversation";
import { registerEditDiffs } from "./chat/edit-diff";
import { registerCommands } from "./commands/commands";
import { createEngine, type Engine } from "./engine";
import { createHost } from "./host/host";
import { registerCodeLens } from "./results/code-lens";
import { registerInputDocuments } from "./results/input-document";
import { registerProblems } from "./results/problems";
import { SavedResults } from "./results/saved-results";
import { registerWalkthrough } from "./setup/walkthrough";
import { registerStatusBar } from "./tasks/status-bar";
import { TaskBoard } from "./tasks/task-board";
import { registerTasksView } from "./tasks/tasks-view";
import { TestingView } from "./testing/testing-view";
import * as vscode from "./vscode";

const SESSION_KEY = "faultline.session";

let engine: Engine | undefined;

/** Only registers things: the engine is loaded when one of them first needs it. */
export function activate(context: vscode.ExtensionContext): void {
  engine = createEngine(context.extensionPath, createHost(context));
  const conversation = new Conversation(engine, {
    recall: () => context.workspaceState.get<string>(SESSION_KEY),
    remember: (id) => void context.workspaceState.update(SESSION_KEY, id),
  });
  const board = new TaskBoard(engine, conversation);
  const chat = new ChatView(context.extensionUri, engine, conversation);
  const reader = new OverviewReader();
  const results = new SavedResults(reader, engine);
  const testing = new TestingView({ engine, conversation, board, results });

  context.subscriptions.push(
    reader,
    results,
    testing,
    registerProblems(results),
    registerCodeLens(reader, results),
    registerInputDocuments(results),
    vscode.window.registerWebviewViewProvider("faultline.chat", chat, {
      webviewOptions: { retainContextWhenHidden: true },
    }),
    registerEditDiffs(engine),
    registerTasksView(engine, board, conversation, chat.outbox),
    registerStatusBar(board),
    registerWalkthrough(context),
    registerAgentTools(context, engine),
    registerCommands({ context, engine, conversation, chat, board, results, testing }),
  );
}

export async function deactivate(): Promise<void> {
  await engine?.dispose();
}
