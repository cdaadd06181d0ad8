import type { SessionEvent } from "../../protocol/events";
import type { Outcome } from "../../protocol/findings";
import type { TodoItem } from "../../protocol/parts";
import { isRunTodo } from "../../protocol/presentation";
import { QUEUED_KEY } from "../../protocol/todos";
import type { Conversation } from "../chat/conversation";
import type { Engine } from "../engine";
import { Signal } from "../signal";
import { Stopwatch } from "./stopwatch";

/** A session's latest run, as Tasks and the status bar show it. */
export interface Task {
  sessionId: string;
  runId: string | undefined;
  title: string;
  running: boolean;
  /** It has started, and waits for another run on the same code. */
  blocked?: boolean;
  /** How it ended, where this window saw that. */
  end?: Outcome | "done" | "stopped" | "failed";
  items: TodoItem[];
  /** The time spent on the run, under `""`, and on each step under its `stepKey`. */
  times: Map<string, Stopwatch>;
}

/** Work that has not started. */
export interface QueuedRun {
  id: string;
  title: string;
  cancel(): void;
}

export function stepKey(parentKey: string, { content }: TodoItem, index: number): string {
  return `${parentKey}/${index} ${content}`;
}

function keysInProgress(items: readonly TodoItem[], parentKey = ""): string[] {
  return items.flatMap((item, index) => {
    const key = stepKey(parentKey, item, index);
    const under = keysInProgress(item.children ?? [], key);
    return item.status === "in_progress" || under.length > 0 ? [key, ...under] : [];
  });
}

function keepTime({ running, items, times }: Task): void {
  const going = running ? ["", ...keysInProgress(items)] : [];
  for (const key of going) if (!times.has(key)) times.set(key, new Stopwatch());
  for (const [key, watch] of times) watch.set(going.includes(key));
}

/** Everything that is running or queued, and the last run of the session on show. */
export class TaskBoard {
  readonly changed = new Signal();
  queued: QueuedRun[] = [];
  private readonly bySession = new Map<string, Task>();
  private count = 0;

  constructor(
    engine: Pick<Engine, "events">,
    private readonly conversation: Pick<Conversation, "id" | "snapshot" | "replaced">,
  ) {
    engine.events.listen((event) => this.follow(event));
    conversation.replaced.listen(() => this.followConversation());
  }

  /** Oldest first. */
  get tasks(): Task[] {
    return [...this.bySession.values()];
  }

  /** Lists work as queued until it is cancelled, or the returned function is called. */
  enqueue(title: string, onCancel: () => void): () => void {
    const id = `queued ${this.count++}`;
    const leave = () => {
      this.queued = this.queued.filter((each) => each.id !== id);
      this.changed.fire();
    };
    const cancel = () => {
      leave();
      onCancel();
    };
    this.queued.push({ id, title, cancel });
    this.changed.fire();
    return leave;
  }

  private follow(event: SessionEvent): void {
    const { sessionId } = event;
    let task = this.bySession.get(sessionId);
    if (event.type === "start") {
      task = { sessionId, runId: event.runId, title: event.title, running: true, items: [], times: new Map() };
      this.bySession.set(sessionId, task);
    } else if (task && event.type === "part") {
      const blocked = event.part.id.endsWith(`/${QUEUED_KEY}`);
      if (isRunTodo(event.part)) task.items = event.part.items;
      else if (blocked === Boolean(task.blocked)) return;
      task.blocked = blocked;
    } else if (task && (event.type === "complete" || event.type === "error")) {
      const end = event.type === "error" ? "failed" : event.cancelled ? "stopped" : (event.outcome ?? "done");
      Object.assign(task, { running: false, blocked: false, end });
    } else {
      return;
    }
    keepTime(task);
    this.changed.fire();
  }

  private followConversation(): void {
    for (const { sessionId, running } of this.tasks) {
      if (!running && sessionId !== this.conversation.id) this.bySession.delete(sessionId);
    }
    const session = this.conversation.snapshot();
    const todo = session?.parts.findLast(isRunTodo);
    if (session && todo && !this.bySession.has(session.id)) {
      const { id: sessionId, title } = session;
      const { runId, items } = todo;
      this.bySession.set(sessionId, { sessionId, runId, title, running: false, items, times: new Map() });
    }
    this.changed.fire();
  }
}
