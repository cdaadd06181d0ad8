import * as vscode from "vscode";
import { OverviewReader } from "../app/overview-reader";
import { registerAgentTools } from "./agent-tools";
import { ChatView } from "./chat-view";
import { registerCodeLens } from "./code-lens";
import { registerCommands } from "./commands";
import { Conversation } from "./conversation";
import { registerEditDiffs } from "./edit-diff";
import { createEngine, type Engine } from "./engine";
import { createHost } from "./host";
import { registerInputDocuments } from "./input-document";
import { registerProblems } from "./problems";
import { SavedResults } from "./saved-results";
import { registerStatusBar } from "./status-bar";
import { TaskBoard } from "./task-board";
import { registerTasksView } from "./tasks-view";
import { TestingView } from "./testing-view";
import { registerWalkthrough } from "./walkthrough";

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
