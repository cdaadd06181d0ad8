import { setMaxListeners } from "node:events";
import { CancelledError } from "../protocol/errors";
import type { Session } from "../session/session";

interface Lane {
  session: Promise<Session>;
  /** Settles when the last run in the lane has. */
  tail: Promise<unknown>;
  controllers: Set<AbortController>;
}

/** Runs one thing at a time in each session, and holds a session open for as long as it has work. */
export class RunQueue {
  private readonly lanes = new Map<string, Lane>();

  /** The session itself while it has work, since the copy on disk lags a little behind. */
  live(sessionId: string): Promise<Session> | undefined {
    return this.lanes.get(sessionId)?.session;
  }

  add<T>(
    sessionId: string,
    open: () => Promise<Session>,
    work: (session: Session, signal: AbortSignal) => Promise<T>,
  ): Promise<T> {
    const lane = this.lanes.get(sessionId) ?? { session: open(), tail: Promise.resolve(), controllers: new Set() };
    this.lanes.set(sessionId, lane);
    const controller = new AbortController();
    // Each program and tool call that is going listens to it, and Node would warn of more than ten.
    setMaxListeners(0, controller.signal);
    lane.controllers.add(controller);
    const result = lane.tail
      .then(async () => {
        const session = await lane.session;
        controller.signal.throwIfAborted();
        return work(session, controller.signal);
      })
      .finally(() => {
        lane.controllers.delete(controller);
        if (lane.controllers.size === 0) this.lanes.delete(sessionId);
      });
    lane.tail = result.catch(() => undefined);
    return result;
  }

  /** Cancels the running and the waiting work of one session, or of all, and waits for it to end. */
  async stop(sessionId?: string): Promise<void> {
    const lanes = [...this.lanes].filter(([id]) => sessionId === undefined || id === sessionId).map(([, lane]) => lane);
    for (const controller of lanes.flatMap((lane) => [...lane.controllers])) controller.abort(new CancelledError());
    await Promise.all(lanes.map((lane) => lane.tail));
  }
}
