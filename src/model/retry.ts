import { setTimeout as sleep } from "node:timers/promises";
import { type FailureKind, ModelError } from "./model";

/** A server that is not there rarely appears, so it gets few attempts: the user should hear of it at once. */
const RETRIES: Record<FailureKind, number> = { transient: 5, unreachable: 2, overflow: 0, fatal: 0 };
const FIRST_WAIT_MS = 500;
const LONGEST_WAIT_MS = 120_000;

export interface RetryObserver {
  waiting(error: ModelError, waitMs: number): void;
  retrying(): void;
}

/** Repeats `attempt` after failures that may pass, waiting as the server asks or else twice as long each time. */
export async function withRetries<T>(
  attempt: () => Promise<T>,
  observer: RetryObserver,
  signal: AbortSignal,
): Promise<T> {
  for (let failures = 0; ; failures++) {
    try {
      return await attempt();
    } catch (error) {
      signal.throwIfAborted();
      if (!(error instanceof ModelError) || failures >= RETRIES[error.kind]) throw error;
      const waitMs = error.hints.retryAfterMs ?? FIRST_WAIT_MS * 2 ** failures;
      if (waitMs > LONGEST_WAIT_MS) throw error;
      // Those few attempts pass in a moment, and the user needs only the one message at their end.
      const shown = error.kind === "unreachable" ? undefined : observer;
      shown?.waiting(error, waitMs);
      await sleep(waitMs, undefined, { signal }).catch(() => signal.throwIfAborted());
      shown?.retrying();
    }
  }
}
