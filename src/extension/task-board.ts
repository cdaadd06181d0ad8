import type { SessionEvent } from "../protocol/events";
import type { TodoItem } from "../protocol/parts";
import { isRunTodo } from "../protocol/presentation";
import type { Conversation } from "./conversation";
import type { Engine } from "./engine";
import { Signal } from "./signal";

/** A session's latest run, as Tasks and the status bar show it. */
export interface Task {
  sessionId: string;
  title: string;
  running: boolean;
  items: TodoItem[];
}

/** Everything that is running, and the last run of the session on show. */
export class TaskBoard {
  readonly changed = new Signal();
  private readonly bySession = new Map<string, Task>();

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

  private follow(event: SessionEvent): void {
    const { sessionId } = event;
    const task = this.bySession.get(sessionId);
    if (event.type === "start") {
      this.bySession.set(sessionId, { sessionId, title: event.title, running: true, items: [] });
    } else if (task && event.type === "part" && isRunTodo(event.part)) {
      task.items = event.part.items;
    } else if (task && (event.type === "complete" || event.type === "error")) {
      task.running = false;
    } else {
      return;
    }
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
      this.bySession.set(sessionId, { sessionId, title, running: false, items: todo.items });
    }
    this.changed.fire();
  }
}
