import type * as vscode from "vscode";
import type { ChatView } from "./chat-view";
import type { Conversation } from "./conversation";
import type { Engine } from "./engine";
import type { SavedResults } from "./saved-results";
import type { TaskBoard } from "./task-board";
import type { TestingView } from "./testing-view";

export interface Services {
  context: vscode.ExtensionContext;
  engine: Engine;
  conversation: Conversation;
  chat: ChatView;
  board: TaskBoard;
  results: SavedResults;
  testing: TestingView;
}

export type Command = (services: Services, ...args: unknown[]) => Thenable<unknown>;
