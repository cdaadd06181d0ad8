import { setMaxListeners } from "node:events";
import { availableParallelism } from "node:os";
import path from "node:path";
import { FileCheckpointer } from "../../agent/checkpointer";
import { ModelError } from "../../model/model";
import type { Row } from "../../protocol/campaign";
import { CancelledError, isUserError, messageOf, UserError } from "../../protocol/errors";
import { isDiskFull } from "../../workspace/stored-files";
import type { RunContext } from "../context";
import { CHECKPOINT_FILE } from "../saved-runs";
import { inTurn } from "../turns";
import type { Ledger } from "./ledger";

/** Each may take 2 GB. */
const MOST_CORES_UNASKED = 8;

export function coresFor(jobs: number | undefined): number {
  return jobs ?? Math.min(availableParallelism(), MOST_CORES_UNASKED);
}

/** The run of one function or module in a campaign, with its own folder and checkpoints. */
export function memberRun(run: RunContext, row: number): RunContext {
  const dir = path.join(run.dir, String(row));
  // The user is asked one question at a time, and not on a card, since a member's Parts are not on show.
  const approve: RunContext["host"]["approve"] = ({ card: _, ...request }, signal) =>
    inTurn(run.dir, () => run.host.approve(request, signal));
  return {
    ...run,
    dir,
    checkpointer: new FileCheckpointer(path.join(dir, CHECKPOINT_FILE)),
    host: { ...run.host, approve },
  };
}

/** Why one member failed. Throws what would fail the others too: a stop, a lost model or a full disk. */
export function memberFailure(run: RunContext, ledger: Ledger<unknown>, error: unknown): string {
  run.signal.throwIfAborted();
  if (error instanceof ModelError || isDiskFull(error) || (isUserError(error) && isDiskFull(error.cause))) throw error;
  ledger.lastError = error;
  return isUserError(error) ? error.message : `Faultline failed unexpectedly: ${messageOf(error)}`;
}

/** Where every member failed in the same way, as without a compiler, the campaign could not start. */
export async function refuseCommonFailure(ledger: Ledger<unknown>, rows: readonly Row[]): Promise<void> {
  const tried = rows.filter(({ outcome }) => outcome !== "skipped");
  const explanation = tried[0]?.explanation;
  if (!explanation || tried.some((row) => row.outcome !== "error" || row.explanation !== explanation)) return;
  await ledger.discard();
  throw ledger.lastError ?? new UserError(explanation);
}

/**
 * Starts what `next` gives until it gives no more and all has ended. It is asked again whenever something ends. The
 * first failure stops the rest, through the signal of the run that `begin` is given, and is thrown once they are gone.
 */
export async function workThrough(
  run: RunContext,
  begin: (run: RunContext) => () => Promise<void> | undefined,
): Promise<void> {
  const failed = new AbortController();
  const signal = AbortSignal.any([run.signal, failed.signal]);
  setMaxListeners(0, signal);
  const next = begin({ ...run, signal });
  const going = new Set<Promise<void>>();
  const errors: unknown[] = [];
  for (;;) {
    const work = signal.aborted ? undefined : next();
    if (work) {
      const watched: Promise<void> = work
        .catch((error: unknown) => {
          errors.push(error);
          failed.abort(new CancelledError());
        })
        .finally(() => going.delete(watched));
      going.add(watched);
    } else if (going.size > 0) await Promise.race(going);
    else break;
  }
  run.signal.throwIfAborted();
  if (errors.length > 0) throw errors[0];
}
