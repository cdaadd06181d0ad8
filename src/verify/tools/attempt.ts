import { loadPrompt } from "../../agent/prompts";
import type { ToolOutcome } from "../../agent/tool";
import { type GateVerdict, runGate } from "../gate";
import { recordCheck } from "../stages/progress";
import type { StageSession } from "./stage-session";

const FAILURES_BEFORE_NEW_STRATEGY = 3;

/** Room for a refusal that shows several failing tests. */
export const VERDICT_LIMIT = 16_000;

type Passed = Extract<GateVerdict, { passed: true }>;

/** Runs the stage's gate for Check and Complete, and counts a refusal. `onPass` gives the result of a pass. */
export async function attemptGate(
  session: StageSession,
  onPass: (verdict: Passed) => ToolOutcome,
): Promise<ToolOutcome> {
  const { job, stage } = session;
  let verdict: GateVerdict;
  try {
    verdict = await runGate(job, stage, session.progress.read);
  } catch (error) {
    job.run.signal.throwIfAborted();
    session.failure = error;
    return { success: false, summary: "The checks could not be run.", stop: true };
  }
  // A stage that the user may yet reject has not passed.
  if (!verdict.passed || !verdict.question) session.progress = recordCheck(session.progress, verdict.passed);
  if (verdict.passed) return onPass(verdict);

  const failures = session.progress.failedChecks;
  if (verdict.fatal) {
    session.ending = { kind: "stuck", reason: verdict.error };
  } else if (failures >= job.run.settings.verify.maxFailedChecks) {
    session.ending = { kind: "stuck", reason: `${failures} checks in a row failed. The last said: ${verdict.error}` };
  }
  const advice = [
    job.interactionMode !== "standard" && loadPrompt("verify/reflect"),
    job.interactionMode === "advanced" &&
      failures >= FAILURES_BEFORE_NEW_STRATEGY &&
      loadPrompt("verify/change-strategy", { failures }),
  ];
  const data = { error: verdict.error, failed_patterns: verdict.failedPatterns };
  // Lists, program output and tables are hard to read inside a JSON string, so they follow it as plain text.
  const [headline, ...lines] = verdict.error.split("\n");
  const summary = [JSON.stringify({ ...data, error: headline }), lines.join("\n"), verdict.details, ...advice]
    .filter(Boolean)
    .join("\n\n");
  return { success: false, summary, data, stop: session.ending !== undefined };
}
