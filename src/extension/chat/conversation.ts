import type { App, ResumableRun } from "../../app/api";
import { isCancelled, messageOf } from "../../protocol/errors";
import type { SessionEvent } from "../../protocol/events";
import {
  applyEvent,
  fromSnapshot,
  type SessionInfo,
  type SessionSnapshot,
  type SessionState,
  toSnapshot,
} from "../../protocol/session-state";
import type { Engine } from "../engine";
import { Signal } from "../signal";

const FOREIGN_RUN_POLL_MS = 2000;

/** Where the id of the session on show outlives a reload. */
interface Memory {
  recall(): string | undefined;
  remember(id: string | undefined): void;
}

/** The session on show in this window. Views start from `snapshot()` and follow `events`. */
export class Conversation {
  /** Another session is on show, or the same one was read afresh. */
  readonly replaced = new Signal();
  /** The events of the session on show, with no gaps since `replaced`. */
  readonly events = new Signal<SessionEvent>();
  readonly resumableChanged = new Signal();
  readonly failed = new Signal<unknown>();
  resumableRuns: ResumableRun[] = [];

  private shown: { info: SessionInfo; state: SessionState } | undefined;
  /** A session that is being read, with the events that have arrived meanwhile. */
  private opening: { id: string; held: SessionEvent[] } | undefined;
  private lastErrorShown: string | undefined;

  constructor(
    private readonly engine: Engine,
    private readonly memory: Memory,
  ) {
    engine.events.listen((event) => this.follow(event));
  }

  get id(): string | undefined {
    return this.opening?.id ?? this.shown?.info.id;
  }

  /** Whether the session on show has a run, or is still being read. */
  get busy(): boolean {
    return this.opening !== undefined || this.shown?.state.running !== undefined;
  }

  /** The session on show, if it is free. A short run that joins it leaves the user's chat in sight. */
  get idleId(): string | undefined {
    return this.busy ? undefined : this.id;
  }

  snapshot(): SessionSnapshot | undefined {
    return this.shown && toSnapshot(this.shown.info, this.shown.state);
  }

  /** Brings back the session that was on show before a reload, unless another has taken its place. */
  async restore(): Promise<void> {
    const id = this.memory.recall();
    if (!id || this.id) return;
    // A session that has gone is no news to someone who only opened the view. History gives the reason.
    await this.show(id).catch(() => this.memory.remember(undefined));
    await this.refreshResumable();
  }

  async show(id: string): Promise<void> {
    const opening = { id, held: [] };
    this.opening = opening;
    try {
      const snapshot = await (await this.engine.app()).session(id);
      if (this.opening !== opening) return;
      this.replace(snapshot);
      for (const event of opening.held) this.follow(event);
    } finally {
      if (this.opening === opening) this.opening = undefined;
    }
  }

  clear(): void {
    this.replace(undefined);
  }

  /** Carries out a run. Resolves to undefined if it was stopped, or failed in a way that its session shows. */
  async run<Result>(start: (app: App) => Promise<Result>): Promise<Result | undefined> {
    const app = await this.engine.app();
    try {
      return await start(app);
    } catch (error) {
      if (isCancelled(error) || messageOf(error) === this.lastErrorShown) return undefined;
      throw error;
    } finally {
      await this.refreshResumable();
    }
  }

  async refreshResumable(): Promise<void> {
    this.resumableRuns = await (await this.engine.app()).resumableRuns();
    this.resumableChanged.fire();
  }

  private replace(snapshot: SessionSnapshot | undefined): void {
    this.opening = undefined;
    this.shown = snapshot && { info: snapshot, state: fromSnapshot(snapshot) };
    this.memory.remember(snapshot?.id);
    this.replaced.fire();
    this.watchForeignRun();
  }

  /** A run in another window or on the command line sends no events here, so its session is read until it ends. */
  private watchForeignRun(): void {
    const { shown } = this;
    if (!shown?.state.running || shown.state.running.pid === process.pid) return;
    const look = async () => {
      const snapshot = await (await this.engine.app()).session(shown.info.id);
      if (this.shown !== shown || this.opening) return;
      if (snapshot.seq > shown.state.seq) this.replace(snapshot);
      else this.watchForeignRun();
    };
    setTimeout(() => look().catch((error: unknown) => this.failed.fire(error)), FOREIGN_RUN_POLL_MS).unref();
  }

  private follow(event: SessionEvent): void {
    // Only the user starts sessions in this process, so a new one is what they want to see.
    if (event.seq === 1 && event.sessionId !== this.id) this.showSoon(event.sessionId);
    if (event.sessionId !== this.id) return;
    if (event.type === "error") this.lastErrorShown = event.message;

    if (this.opening) {
      this.opening.held.push(event);
    } else if (this.shown && event.seq === this.shown.state.seq + 1) {
      applyEvent(this.shown.state, event);
      this.events.fire(event);
    } else if (this.shown && event.seq > this.shown.state.seq) {
      // Another window or the command line has added to the session.
      this.showSoon(event.sessionId);
    }
  }

  private showSoon(id: string): void {
    this.show(id).catch((error: unknown) => this.failed.fire(error));
  }
}
