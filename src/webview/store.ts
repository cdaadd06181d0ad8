import type { EventBody, Message } from "../protocol/events";
import type { MentionOffer } from "../protocol/mentions";
import type { Part, ToolResult } from "../protocol/parts";
import { isRunTodo } from "../protocol/presentation";
import { applyEvent, emptyState, fromSnapshot, type SessionSnapshot } from "../protocol/session-state";
import type { Draft, HostMessage, PageSetup, QueuedMessage } from "../protocol/webview";
import { Outline, TOP } from "./outline";

/** What a component can follow. `page` is everything around the Parts. */
export type Topic = "page" | "offers" | `part:${string}` | `children:${string}` | `output:${string}`;

const tokensOf = (message: Message | undefined) => message?.usage?.tokens ?? 0;

/** All that the page knows. A message wakes only the topics that it changed, so a token costs one Part's render. */
export class PageStore {
  state = emptyState();
  outline = new Outline(this.state.parts);
  /** Undefined until the host has answered. */
  setup: PageSetup | undefined;
  title: string | undefined;
  /** Counts snapshots, so that what was rendered from an earlier one can be thrown away. */
  generation = 0;
  /** The Part that lists the latest run's steps. */
  todoId: string | undefined;
  /** A new object each time that the host asks for the input to be focused, with what to put in it. */
  compose: Partial<Draft> | undefined;
  /** The user is reading the end of the session. */
  following = true;
  /** The tokens of every run in the session. */
  tokensUsed = 0;
  queue: QueuedMessage[] = [];
  /** The host's latest answer on what an `@` may mean. */
  offers: MentionOffer[] = [];
  /** The runs that an edited message has replaced. */
  readonly replacedRuns = new Set<string | undefined>();
  /** The Part whose question the run waits on. */
  questionId: string | undefined;
  readonly outputs = new Map<string, ToolResult>();

  private readonly listeners = new Map<Topic, Set<() => void>>();
  private readonly changed = new Set<Topic>();
  /** Undefined while waiting for a snapshot. */
  private lastSeq: number | undefined;

  constructor(
    private readonly askForSnapshot: () => void,
    private readonly nextFrame: (callback: () => void) => void,
  ) {}

  childrenOf(parentId: string): readonly string[] {
    return this.outline.childrenOf(parentId);
  }

  isFromUser({ messageId }: Part): boolean {
    return this.state.messages.get(messageId)?.role === "user";
  }

  /** Focuses the input, and fills in what is given. */
  fillInput(draft: Partial<Draft>): void {
    this.compose = draft;
    this.touch("page");
  }

  subscribe(topic: Topic, listener: () => void): () => void {
    const listeners = this.listeners.get(topic) ?? new Set();
    this.listeners.set(topic, listeners.add(listener));
    return () => {
      listeners.delete(listener);
      if (listeners.size === 0) this.listeners.delete(topic);
    };
  }

  receive(message: HostMessage): void {
    if (message.type !== "snapshot" && message.seq - 1 !== this.lastSeq) {
      if (this.lastSeq !== undefined) this.askForSnapshot();
      this.lastSeq = undefined;
      return;
    }
    this.lastSeq = message.seq;

    switch (message.type) {
      case "snapshot":
        this.load(message.session);
        break;
      case "setup":
        this.setup = message.setup;
        this.touch("page");
        break;
      case "compose":
        this.fillInput(message.draft);
        break;
      case "queue":
        this.queue = message.messages;
        this.touch("page");
        break;
      case "mentions":
        this.offers = message.offers;
        this.touch("offers");
        break;
      case "toolOutput":
        this.outputs.set(message.childSessionId, message.result);
        this.touch(`output:${message.childSessionId}`);
        break;
      default:
        this.apply(message);
    }
  }

  private load(session: SessionSnapshot | undefined): void {
    this.state = session ? fromSnapshot(session) : emptyState();
    this.title = session?.title;
    this.tokensUsed = (session?.messages ?? []).reduce((sum, message) => sum + tokensOf(message), 0);
    this.generation += 1;
    this.outline = new Outline(this.state.parts);
    this.outputs.clear();
    this.replacedRuns.clear();
    this.questionId = undefined;
    const parts = session?.parts ?? [];
    for (const part of parts) {
      this.place(part);
      this.noteQuestion(part);
    }
    const lastRun = parts.at(-1)?.runId;
    this.todoId = parts.findLast((part) => isRunTodo(part) && part.runId === lastRun)?.id;
    this.touch("page");
  }

  private apply(event: EventBody): void {
    if (event.type === "part") {
      if (!this.state.parts.has(event.part.id)) this.place(event.part);
      else for (const parent of this.outline.update(event.part)) this.touch(`children:${parent}`);
      if (isRunTodo(event.part) && this.todoId !== event.part.id) {
        this.todoId = event.part.id;
        this.touch("page");
      }
      this.noteQuestion(event.part);
      this.touch(`part:${event.part.id}`);
    } else if (event.type === "delta") {
      this.touch(`part:${event.partId}`);
    } else {
      // Whoever starts a run wants to see it.
      if (event.type === "start") Object.assign(this, { todoId: undefined, questionId: undefined, following: true });
      if (event.type === "message") {
        this.tokensUsed += tokensOf(event.message) - tokensOf(this.state.messages.get(event.message.id));
      }
      this.touch("page");
    }
    applyEvent(this.state, event);
  }

  private noteQuestion({ id, runId, view }: Part): void {
    if (!view || !("decision" in view)) return;
    const waits = view.decision === "waiting" && runId === this.state.running?.runId;
    if (waits || this.questionId === id) this.questionId = waits ? id : undefined;
    this.touch("page");
  }

  private markReplaced(firstRun: string, byRun: string | undefined): void {
    const shown = this.childrenOf(TOP).flatMap((id) => this.state.parts.get(id) ?? []);
    const first = shown.findIndex(({ runId }) => runId === firstRun);
    for (const { id, runId } of first < 0 ? [] : shown.slice(first)) {
      if (runId === byRun) continue;
      this.replacedRuns.add(runId);
      this.touch(`part:${id}`);
    }
  }

  private place(part: Part): void {
    if (part.view?.kind === "resend") this.markReplaced(part.view.replaces, part.runId);
    for (const parent of this.outline.place(part)) this.touch(`children:${parent}`);
  }

  private touch(topic: Topic): void {
    if (this.changed.size === 0) this.nextFrame(() => this.flush());
    this.changed.add(topic);
  }

  private flush(): void {
    const topics = [...this.changed];
    this.changed.clear();
    for (const topic of topics) {
      for (const listener of this.listeners.get(topic) ?? []) listener();
    }
  }
}
