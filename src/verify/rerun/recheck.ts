import { loadPrompt } from "../../agent/prompts";
import type { Evidence } from "../evidence/evidence";
import { describeRefusal, showGate } from "../gate";
import type { Job } from "../job";
import type { Stage } from "../stages/stage";
import { endingOf, type StageEnding } from "../tools/stage-session";
import { changedRtl, changesUnder } from "./closed-stages";
import type { ClosedStage } from "./record";

/** The earlier work settles the stage, or the agent is needed and is told why. */
export type Recheck = { ending: StageEnding } | { news: string };

/** Decides whether a stage that an earlier run closed still stands: nothing under it has changed, and its gate passes now. */
export async function recheckStage(
  job: Job,
  { key, stage }: { key: string; stage: Stage },
  earlier: ClosedStage,
  evidence: Evidence,
): Promise<Recheck> {
  const changes = await changesUnder(job, stage, earlier);
  if (changes.length === 0) {
    const verdict = await showGate(job, stage, key, evidence);
    if (verdict.passed) return { ending: endingOf(verdict) };
    if (verdict.fatal) return { ending: { kind: "stuck", reason: verdict.error } };
    const rtl = await changedRtl(job, earlier);
    if (rtl.length > 0) changes.push(loadPrompt("verify/files-changed", { files: rtl.join(", ") }));
    changes.push(loadPrompt("verify/no-longer-passes", { refusal: describeRefusal(verdict) }));
  }
  return { news: loadPrompt("verify/reopened", { changes: changes.join("\n\n") }) };
}
