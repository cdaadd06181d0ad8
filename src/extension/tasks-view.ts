import * as vscode from "vscode";
import type { Status, TodoItem } from "../protocol/parts";
import { STATUS_LOOKS } from "../protocol/presentation";
import { todoProgress } from "../protocol/todos";
import type { Conversation } from "./conversation";
import type { Task, TaskBoard } from "./task-board";

const STATUS_COLOURS: Partial<Record<Status, string>> = {
  pending: "descriptionForeground",
  completed: "charts.green",
  cancelled: "descriptionForeground",
  failed: "testing.iconFailed",
  skipped: "descriptionForeground",
  waiting: "testing.iconQueued",
};

class Row extends vscode.TreeItem {
  constructor(
    place: string,
    label: string,
    readonly steps: readonly TodoItem[] = [],
  ) {
    const { Expanded, None } = vscode.TreeItemCollapsibleState;
    super(label, steps.length > 0 ? Expanded : None);
    // VS Code remembers a row without children as closed, so one that gains them has to be a new row.
    this.id = steps.length > 0 ? `${place}+` : place;
  }
}

function taskRow({ sessionId, title, items }: Task): Row {
  const { done, total } = todoProgress(items);
  // The count comes first, since a narrow sidebar cuts the end of the row.
  const row = new Row(sessionId, total > 0 ? `${done}/${total} · ${title}` : title, items);
  row.command = { command: "faultline.history", title: "Show in Chat", arguments: [sessionId] };
  return row;
}

function stepRow(place: string, { content, status, children }: TodoItem): Row {
  const row = new Row(place, content, children);
  const { icon, label } = STATUS_LOOKS[status];
  const colour = STATUS_COLOURS[status];
  row.iconPath = new vscode.ThemeIcon(
    status === "in_progress" ? `${icon}~spin` : icon,
    colour === undefined ? undefined : new vscode.ThemeColor(colour),
  );
  row.tooltip = `${content}, ${label}`;
  row.accessibilityInformation = { label: row.tooltip };
  return row;
}

/** The Tasks tree, and the context keys that show Stop and Resume in the views' titles. */
export function registerTasksView(board: TaskBoard, conversation: Conversation): vscode.Disposable {
  const changed = new vscode.EventEmitter<void>();
  const view = vscode.window.registerTreeDataProvider<Row>("faultline.tasks", {
    onDidChangeTreeData: changed.event,
    getTreeItem: (row) => row,
    getChildren(parent) {
      // Rows are named by position, since a model may give two steps one id and VS Code refuses that.
      if (parent) return parent.steps.map((step, index) => stepRow(`${parent.id}/${index}`, step));
      return board.tasks.filter((task) => task.running || task.items.length > 0).map(taskRow);
    },
  });
  const setContext = (key: string, value: boolean) => void vscode.commands.executeCommand("setContext", key, value);

  return vscode.Disposable.from(
    view,
    changed,
    board.changed.listen(() => {
      changed.fire();
      const busy = board.tasks.some((task) => task.running);
      setContext("faultline.busy", busy);
    }),
    conversation.resumableChanged.listen(() =>
      setContext("faultline.resumable", conversation.resumableRuns.length > 0),
    ),
  );
}
