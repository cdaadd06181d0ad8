import type * as vscode from "vscode";
import { CancelledError, isCancelled, isUserError, messageOf } from "../../protocol/errors";
import type { Conversation } from "../chat/conversation";
import type { Engine } from "../engine";
import { reportError } from "../report-error";
import type { SavedResults } from "../results/saved-results";
import type { TaskBoard } from "../tasks/task-board";
import { type JobEnd, runBatch, titleOf } from "./test-jobs";
import { print } from "./test-report";
import { inBatches, leavesOf, type TestNode, testTree, type Verdict } from "./test-tree";

export interface TestServices {
  engine: Engine;
  conversation: Conversation;
  board: TaskBoard;
  results: SavedResults;
}

/** How a run tells the Testing view of its tests. */
export interface TestReporter {
  run: vscode.TestRun;
  started(node: TestNode): void;
  ended(node: TestNode, verdict: Omit<Verdict, "at">, duration?: number): void;
}

const STOPPED = { state: "skipped" as const, summary: "Stopped", problems: [] };

function errored(text: string): Omit<Verdict, "at"> {
  return { state: "errored", summary: "It could not run.", problems: [{ text }] };
}

async function runOne(
  { engine, results }: TestServices,
  reporter: TestReporter,
  batch: TestNode[],
  options: Parameters<typeof runBatch>[2],
): Promise<JobEnd> {
  const startedAt = Date.now();
  try {
    options.signal.throwIfAborted();
    for (const node of batch) reporter.started(node);
    const end = await runBatch(await engine.app(), batch, options);
    const duration = batch.length === 1 ? Date.now() - startedAt : undefined;
    await results.refresh();
    const now = leavesOf(testTree(results.overview));
    for (const node of batch) {
      const verdict = now.find(({ id }) => id === node.id)?.verdict;
      // An older verdict says nothing of this run.
      if (verdict && verdict.at >= startedAt) reporter.ended(node, verdict, duration);
      else reporter.ended(node, errored(end.errors?.join("\n") || "The run left no result for it. See the Chat view."));
    }
    if (end.details) print(reporter.run, end.details);
    return end;
  } catch (error) {
    // One that a command mends gets its button.
    if (isUserError(error) && error.action) reportError(error);
    for (const node of batch) reporter.ended(node, isCancelled(error) ? STOPPED : errored(messageOf(error)));
    return {};
  }
}

/** Runs tests one batch at a time, with the rest queued in Tasks. Returns the results that hold their coverage. */
export async function runTests(services: TestServices, reporter: TestReporter, leaves: TestNode[]): Promise<string[]> {
  const queue = inBatches(leaves).map((batch) => {
    const controller = new AbortController();
    const stop = () => controller.abort(new CancelledError());
    return { batch, signal: controller.signal, stop, leave: services.board.enqueue(titleOf(batch), stop) };
  });
  const listener = reporter.run.token.onCancellationRequested(() => {
    for (const { stop } of queue) stop();
  });
  const resultIds: string[] = [];
  for (const { batch, signal, leave } of queue) {
    leave();
    const end = await runOne(services, reporter, batch, { signal, sessionId: services.conversation.idleId });
    if (end.resultId) resultIds.push(end.resultId);
    await services.conversation.refreshResumable().catch(reportError);
  }
  listener.dispose();
  return resultIds;
}
