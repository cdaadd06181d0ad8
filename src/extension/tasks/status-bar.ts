import { todoProgress } from "../../protocol/todos";
import { plainLabel } from "../plain-text";
import * as vscode from "../vscode";
import type { Task, TaskBoard } from "./task-board";

const STEP_LENGTH = 40;

function describe({ title, items }: Task): string {
  const { done, total, current } = todoProgress(items);
  const step = [...(current?.content ?? title)];
  const shown = step.length > STEP_LENGTH ? `${step.slice(0, STEP_LENGTH - 1).join("")}…` : step.join("");
  return total > 0 ? `${done}/${total} ${shown}` : shown;
}

/** The newest running task as `done/total` and its current step. Hidden while nothing runs. */
export function registerStatusBar(board: TaskBoard): vscode.Disposable {
  const item = vscode.window.createStatusBarItem("progress", vscode.StatusBarAlignment.Left);
  item.name = "Faultline Progress";
  item.command = "faultline.tasks.focus";

  function update(): void {
    const running = board.tasks.filter((task) => task.running);
    const newest = running.at(-1);
    if (!newest) {
      item.hide();
      return;
    }
    const text = describe(newest) + (running.length > 1 ? ` (+${running.length - 1})` : "");
    item.text = `$(loading~spin) ${plainLabel(text)}`;
    item.tooltip = running.map((task) => `Faultline: ${task.title}`).join("\n");
    item.accessibilityInformation = { label: `Faultline: ${text}`, role: "button" };
    item.show();
  }

  return vscode.Disposable.from(item, board.changed.listen(update));
}
