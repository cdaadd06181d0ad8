import { loadPrompt } from "../../agent/prompts";
import type { Evidence } from "../evidence/evidence";
import { describeRefusal, showGate } from "../gate";
import type { Job } from "../job";
import type { Stage } from "../stages/stage";
import { endingOf, type StageEnding } from "../tools/stage-session";
import { changedRtl, changesUnder } from "./closed-stages";
import type { ClosedStage } from "./record";

/** The earlier work settles the stage, or the agent is needed and is told why. */
type Recheck = { ending: StageEnding } | { news: string };

type Visit = { key: string; stage: Stage };

/** Decides whether a stage that an earlier run closed still stands: nothing under it has changed, and its gate passes now. */
export async function recheckStage(
  job: Job,
  { key, stage }: Visit,
  earlier: ClosedStage,
  evidence: Evidence,
): Promise<Recheck> {
  const changes = await changesUnder(job, stage, earlier);
  if (changes.length === 0) {
    const tried = await tryGate(job, { key, stage }, evidence);
    if ("ending" in tried) return tried;
    const rtl = await changedRtl(job, earlier);
    if (rtl.length > 0) changes.push(loadPrompt("verify/files-changed", { files: rtl.join(", ") }));
    changes.push(loadPrompt("verify/no-longer-passes", tried));
  }
  return { news: loadPrompt("verify/reopened", { changes: changes.join("\n\n") }) };
}

/** For a stage that only makes up for what earlier ones left short, and so may have nothing to do. */
export async function checkFirst(job: Job, visit: Visit, evidence: Evidence): Promise<Recheck> {
  const tried = await tryGate(job, visit, evidence);
  return "ending" in tried ? tried : { news: loadPrompt("verify/checked-first", tried) };
}

async function tryGate(
  job: Job,
  { key, stage }: Visit,
  evidence: Evidence,
): Promise<{ ending: StageEnding } | { refusal: string }> {
  const verdict = await showGate(job, stage, key, evidence);
  if (verdict.passed) return { ending: endingOf(verdict) };
  return verdict.fatal ? { ending: { kind: "stuck", reason: verdict.error } } : { refusal: describeRefusal(verdict) };
}
