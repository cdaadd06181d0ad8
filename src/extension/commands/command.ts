import type * as vscode from "vscode";
import type { ChatView } from "../chat/chat-view";
import type { Conversation } from "../chat/conversation";
import type { Engine } from "../engine";
import type { SavedResults } from "../results/saved-results";
import type { TaskBoard } from "../tasks/task-board";
import type { TestingView } from "../testing/testing-view";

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
