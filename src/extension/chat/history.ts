import { setTimeout as sleep } from "node:timers/promises";
import type { App } from "../../app/api";
import type { SessionInfo } from "../../protocol/session-state";
import { plainLabel } from "../plain-text";
import * as vscode from "../vscode";
import type { Conversation } from "./conversation";
import { when } from "./pick-session";

/** Typing pauses this long before the sessions' text is searched. */
const SEARCH_AFTER_MS = 200;

interface Action extends vscode.QuickInputButton {
  /** Resolves to whether the list should come back. */
  run(app: App, session: SessionInfo, conversation: Conversation): Promise<boolean>;
}

const ACTIONS: Action[] = [
  {
    tooltip: "Rename",
    iconPath: new vscode.ThemeIcon("edit"),
    async run(app, { id, title }, conversation) {
      const given = await vscode.window.showInputBox({ title: "Rename the chat", value: title });
      if (!given?.trim()) return true;
      await app.renameSession(id, given);
      if (id === conversation.id) await conversation.show(id);
      return true;
    },
  },
  {
    tooltip: "Export as Markdown",
    iconPath: new vscode.ThemeIcon("export"),
    async run(app, { id }) {
      const content = await app.exportSession(id);
      await vscode.window.showTextDocument(await vscode.workspace.openTextDocument({ language: "markdown", content }));
      return false;
    },
  },
  {
    tooltip: "Delete",
    iconPath: new vscode.ThemeIcon("trash"),
    async run(app, { id, title }, conversation) {
      const detail = "Its edits and findings stay, but the edits can no longer be undone.";
      if (!(await vscode.window.showWarningMessage(`Delete "${title}"?`, { modal: true, detail }, "Delete")))
        return true;
      await app.deleteSession(id);
      if (id === conversation.id) conversation.clear();
      return (await app.sessions()).length > 0;
    },
  },
];

type Item = vscode.QuickPickItem & { session: SessionInfo };

function pick(app: App, sessions: SessionInfo[], shownId: string | undefined) {
  const itemOf = (session: SessionInfo & { excerpt?: string }): Item => ({
    session,
    label: plainLabel(session.title),
    description: when(session.updatedAt) + (session.id === shownId ? " (open)" : ""),
    buttons: ACTIONS,
    // VS Code would hide a session that matches only in its text.
    ...(session.excerpt !== undefined && { detail: plainLabel(session.excerpt), alwaysShow: true }),
  });
  const list = vscode.window.createQuickPick<Item>();
  Object.assign(list, {
    placeholder: "Search earlier chats and runs",
    matchOnDescription: true,
    items: sessions.map(itemOf),
  });

  let search = new AbortController();
  list.onDidChangeValue(async (query) => {
    search.abort();
    search = new AbortController();
    const { signal } = search;
    const found = await sleep(SEARCH_AFTER_MS, undefined, { signal })
      .then(() => (query.trim() ? app.searchSessions(query, signal) : []))
      // The titles are still searched.
      .catch(() => []);
    if (signal.aborted) return;
    list.items = sessions.map((session) => itemOf(found.find(({ id }) => id === session.id) ?? session));
  });
  return new Promise<{ session: SessionInfo; action?: Action } | undefined>((resolve) => {
    list.onDidAccept(() => list.selectedItems[0] && resolve({ session: list.selectedItems[0].session }));
    list.onDidTriggerItemButton(({ item, button }) => resolve({ session: item.session, action: button as Action }));
    list.onDidHide(() => resolve(undefined));
    list.show();
  }).finally(() => {
    search.abort();
    list.dispose();
  });
}

/** Lists this workspace's sessions, to search, rename, export and delete. Resolves to the one to open, if any. */
export async function browseHistory(app: App, conversation: Conversation): Promise<string | undefined> {
  const sessions = await app.sessions();
  if (sessions.length === 0) {
    void vscode.window.showInformationMessage("This workspace has no chats or runs yet.");
    return undefined;
  }
  const picked = await pick(app, sessions, conversation.id);
  if (!picked?.action) return picked?.session.id;
  return (await picked.action.run(app, picked.session, conversation)) ? browseHistory(app, conversation) : undefined;
}
