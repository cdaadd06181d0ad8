import type { ResumableRun } from "../../app/api";
import type { Status, TodoItem } from "../../protocol/parts";
import { STATUS_LOOKS } from "../../protocol/presentation";
import { todoProgress } from "../../protocol/todos";
import type { Conversation } from "../chat/conversation";
import type { Outbox } from "../chat/outbox";
import { when } from "../chat/pick-session";
import type { Engine } from "../engine";
import { reportError } from "../report-error";
import * as vscode from "../vscode";
import { describeDuration, describeMinutes } from "./stopwatch";
import { type QueuedRun, stepKey, type Task, type TaskBoard } from "./task-board";

const TICK_MS = 1000;

interface Look {
  icon: string;
  label: string;
  colour?: string | undefined;
}

const STATUS_COLOURS: Partial<Record<Status, string>> = {
  pending: "descriptionForeground",
  completed: "charts.green",
  cancelled: "descriptionForeground",
  failed: "testing.iconFailed",
  skipped: "descriptionForeground",
  waiting: "testing.iconQueued",
};

const lookOf = (status: Status): Look => ({ ...STATUS_LOOKS[status], colour: STATUS_COLOURS[status] });

const QUEUED: Look = { icon: "history", label: "queued", colour: "testing.iconQueued" };
const RESUMABLE: Look = { icon: "debug-pause", label: "can be resumed", colour: "testing.iconQueued" };
const ENDS: Record<NonNullable<Task["end"]>, Look> = {
  bug: { icon: "bug", label: "bug found", colour: "testing.iconFailed" },
  clean: { ...lookOf("completed"), label: "nothing found" },
  inconclusive: { icon: "question", label: "inconclusive", colour: "testing.iconQueued" },
  done: { ...lookOf("completed"), label: "finished" },
  stopped: { ...lookOf("cancelled"), label: "ended early" },
  failed: { ...lookOf("failed"), label: "ended with an error" },
};

export class TaskRow extends vscode.TreeItem {
  /** What its Stop button does, and the run that its Resume button carries on. */
  stop?: () => unknown;
  resumes?: ResumableRun | undefined;

  constructor(
    place: string,
    text: string,
    { icon, label, colour }: Look,
    readonly children: TaskRow[] = [],
  ) {
    const { Expanded, None } = vscode.TreeItemCollapsibleState;
    super(text, children.length > 0 ? Expanded : None);
    // VS Code remembers a row without children as closed, so one that gains them has to be a new row.
    this.id = children.length > 0 ? `${place}+` : place;
    const themed = colour === undefined ? undefined : new vscode.ThemeColor(colour);
    this.iconPath = new vscode.ThemeIcon(icon === "loading" ? `${icon}~spin` : icon, themed);
    this.tooltip = `${text}, ${label}`;
    // Without the time, or a screen reader would say the row again each second.
    this.accessibilityInformation = { label: this.tooltip };
  }
}

/** Rows are named by position, since a model may give two steps one id and VS Code refuses that. */
function stepRows(task: Task, steps: readonly TodoItem[], parentKey = ""): TaskRow[] {
  return steps.map((step, index) => {
    const key = stepKey(parentKey, step, index);
    const row = new TaskRow(
      task.sessionId + key,
      step.content,
      lookOf(step.status),
      stepRows(task, step.children ?? [], key),
    );
    const elapsed = task.times.get(key)?.elapsed ?? 0;
    if (elapsed >= TICK_MS) row.description = describeDuration(elapsed);
    return row;
  });
}

function showing(row: TaskRow, sessionId: string): TaskRow {
  row.command = { command: "faultline.history", title: "Show in Chat", arguments: [sessionId] };
  return row;
}

function taskRow(task: Task, engine: Engine, resumable: ResumableRun | undefined): TaskRow {
  const { sessionId, title, items, running, blocked, end, times } = task;
  const { done, total } = todoProgress(items);
  const elapsed = times.get("")?.elapsed;
  const going = blocked ? QUEUED : { ...lookOf("in_progress"), label: "running" };
  const look = running
    ? going
    : resumable
      ? RESUMABLE
      : end
        ? ENDS[end]
        : { icon: "checklist", label: "an earlier run" };
  const count = total > 0 ? [`${done}/${total}`] : [];
  const row = new TaskRow(sessionId, [...count, title].join(" · "), look, stepRows(task, items));
  // The figures come first, since a narrow sidebar cuts the end of the row.
  const describe = running ? describeMinutes : describeDuration;
  const time = blocked ? ["Queued"] : elapsed === undefined ? [] : [describe(elapsed)];
  row.label = [...count, ...time, title].join(" · ");
  if (running)
    Object.assign(row, { contextValue: "stoppable", stop: async () => (await engine.app()).stop(sessionId) });
  else if (resumable) Object.assign(row, { contextValue: "resumable", resumes: resumable });
  return showing(row, sessionId);
}

function queuedRow({ id, title, cancel }: QueuedRun): TaskRow {
  return Object.assign(new TaskRow(id, title, QUEUED), {
    label: `Queued · ${title}`,
    contextValue: "stoppable",
    stop: cancel,
  });
}

function resumableRow(run: ResumableRun): TaskRow {
  const row = showing(new TaskRow(`run ${run.id}`, run.title, RESUMABLE), run.sessionId);
  return Object.assign(row, { description: when(run.startedAt), contextValue: "resumable", resumes: run });
}

const flatten = (rows: readonly TaskRow[]): TaskRow[] => rows.flatMap((row) => [row, ...flatten(row.children)]);

/**
 * Gives the rows on show the times of `next`, and returns those that changed. Undefined if more than times differs.
 * VS Code drops a click on a button whose row is drawn again meanwhile, so only steps, which have none, count seconds.
 */
function retime(shown: readonly TaskRow[], next: readonly TaskRow[]): TaskRow[] | undefined {
  const [before, after] = [flatten(shown), flatten(next)];
  const outline = (rows: TaskRow[]) =>
    JSON.stringify(rows.map(({ id, label, tooltip, resumes }) => [id, label, tooltip, resumes?.id]));
  if (outline(before) !== outline(after)) return undefined;
  return before.flatMap((row, index) => {
    const description = after[index]?.description;
    return description === row.description ? [] : Object.assign(row, { description });
  });
}

/** The Tasks tree, and the context keys that show Stop and Resume in the views' titles. */
export function registerTasksView(
  engine: Engine,
  board: TaskBoard,
  conversation: Conversation,
  outbox: Pick<Outbox, "waiting" | "takeBack" | "changed">,
): vscode.Disposable {
  function rows(): TaskRow[] {
    const { resumableRuns } = conversation;
    const tasks = board.tasks.filter((task) => task.running || task.items.length > 0);
    const messages = outbox.waiting.map(({ id, text }) => ({
      id: `message ${id}`,
      title: text,
      cancel: () => outbox.takeBack(id),
    }));
    return [
      ...tasks.map((task) =>
        taskRow(
          task,
          engine,
          resumableRuns.find(({ id }) => id === task.runId),
        ),
      ),
      ...[...board.queued, ...messages].map(queuedRow),
      ...resumableRuns.filter(({ id }) => !tasks.some(({ runId }) => runId === id)).map(resumableRow),
    ];
  }

  const changed = new vscode.EventEmitter<TaskRow[] | undefined>();
  let shown: TaskRow[] = [];
  let hasLookedForRuns = false;
  const view = vscode.window.createTreeView<TaskRow>("faultline.tasks", {
    treeDataProvider: {
      onDidChangeTreeData: changed.event,
      getTreeItem: (row) => row,
      getChildren(parent) {
        if (!hasLookedForRuns && vscode.workspace.workspaceFolders?.length)
          conversation.refreshResumable().catch(reportError);
        hasLookedForRuns = true;
        if (!parent) shown = rows();
        return parent?.children ?? shown;
      },
    },
  });
  const setContext = (key: string, value: boolean) => void vscode.commands.executeCommand("setContext", key, value);

  let clock: NodeJS.Timeout | undefined;
  function update(): void {
    const busy = board.tasks.some((task) => task.running);
    clearTimeout(clock);
    if (busy && view.visible) clock = setTimeout(update, TICK_MS);
    const retimed = retime(shown, rows());
    if (retimed?.length !== 0) changed.fire(retimed);
    setContext("faultline.busy", busy);
    setContext("faultline.resumable", conversation.resumableRuns.length > 0);
  }

  return vscode.Disposable.from(
    view,
    changed,
    { dispose: () => clearTimeout(clock) },
    view.onDidChangeVisibility(update),
    board.changed.listen(update),
    outbox.changed.listen(update),
    conversation.resumableChanged.listen(update),
  );
}
