import { loadPrompt } from "../agent/prompts";
import type { Tool, ToolCallScope, ToolOutcome } from "../agent/tool";
import { CancelledError } from "../protocol/errors";
import type { VerifyReport, VerifyRequest } from "../protocol/verify";
import type { RunContext } from "../run/context";
import { runVerify } from "./run";
import { allTools, STAGE_TOOLS, toolsFor } from "./tools";
import type { StageSession } from "./tools/stage-session";
import { openStage, type Worker } from "./work";

/** A verification whose stages an agent outside Faultline works through, under the same checkers. */
export type OpenVerification = {
  /** How to work, and the stage that is open. Undefined if earlier work still stands, so that the run is already over. */
  briefing: string | undefined;
  /** They need no context, and run one at a time. The call that closes a stage also returns the next, or the result. */
  tools: Tool[];
  /** Settles when the run ends, by its last stage, a refusal too many, `finish` or a cancel. */
  result: Promise<VerifyReport>;
  /** Ends the run at the open stage, from which it can be resumed, and writes the report. */
  finish(): Promise<VerifyReport>;
};

/** The stage that is open. `end` hands it back to the graph. */
type Turn = { session: StageSession; briefing: string; end(): void };

/** Starts a verification, or resumes the one in the run's checkpoint, and returns once a stage needs an agent. */
export async function openVerification(whole: RunContext, request: VerifyRequest): Promise<OpenVerification> {
  // While a tool runs, a cancel of that call ends its programs too, and the stage stays open.
  let signal = whole.signal;
  const run: RunContext = {
    ...whole,
    get signal() {
      return signal;
    },
  };
  let announce: (turn: Turn) => void;
  let turn: Turn | undefined;
  const worker: Worker = async (job, visit) => {
    const { session, briefing } = await openStage(job, visit, []);
    run.signal.throwIfAborted();
    await new Promise<void>((end) => announce({ session, briefing, end }));
    run.signal.throwIfAborted();
    if (session.failure) throw session.failure;
    const ending = session.ending ?? { kind: "stuck", reason: "The agent stopped before completing it." };
    return { ending, progress: session.progress, history: visit.history };
  };
  const result = runVerify(run, request, worker);

  async function advance(): Promise<void> {
    const next = new Promise<Turn>((resolve) => {
      announce = resolve;
    });
    turn?.end();
    turn = undefined;
    turn = await Promise.race([next, result.then(() => undefined)]);
  }

  let latest: Promise<unknown> = Promise.resolve();
  function inOrder<T>(work: () => Promise<T>): Promise<T> {
    const done = latest.then(work);
    latest = done.catch(() => undefined);
    return done;
  }

  async function call(name: string, args: Record<string, unknown>, scope: ToolCallScope): Promise<ToolOutcome> {
    if (!turn) return { success: false, summary: describeEnd(await result) };
    const { session } = turn;
    const tool = toolsFor(session.job, session.stage).find((each) => each.name === name);
    if (!tool) return { success: false, summary: `${name} is not offered in this stage, where the RTL is hidden.` };
    scope.signal.throwIfAborted();
    signal = AbortSignal.any([whole.signal, unlessTimedOut(scope.signal)]);
    const outcome = await tool.run(args, session, scope).finally(() => {
      signal = whole.signal;
    });
    if (!outcome.stop) return outcome;
    await advance();
    const next = (turn as Turn | undefined)?.briefing ?? describeEnd(await result);
    return { ...outcome, summary: `${outcome.summary}\n\n${next}`, stop: turn === undefined };
  }

  const finish = () =>
    inOrder(async () => {
      while (turn) await advance();
      return result;
    });
  run.signal.addEventListener("abort", () => void finish().catch(() => undefined), { once: true });

  await inOrder(advance);
  const job = turn?.session.job;
  return {
    briefing: turn && `${job?.flow.systemPrompt ?? loadPrompt("verify/system")}\n\n${turn.briefing}`,
    tools: (job ? allTools(job) : STAGE_TOOLS).map(({ summaryLimit: _, ...tool }) => ({
      ...tool,
      run: (args, _context, scope) => inOrder(() => call(tool.name, args, scope)),
    })),
    result,
    finish,
  };
}

/** An MCP client also cancels a call that takes too long. It could never pass a long check if that stopped the check. */
function unlessTimedOut(call: AbortSignal): AbortSignal {
  const cancel = new AbortController();
  call.addEventListener("abort", () => /timed? ?out/i.test(String(call.reason)) || cancel.abort(new CancelledError()));
  return cancel.signal;
}

function describeEnd({ outcome, reason, report }: VerifyReport): string {
  return [`The verification has ended with the outcome ${outcome}.`, reason, `The report is ${report}.`]
    .filter(Boolean)
    .join(" ");
}
