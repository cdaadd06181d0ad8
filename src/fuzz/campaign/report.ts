import type { FuzzCampaignReport, FuzzCampaignRequest, FuzzRow } from "../../protocol/campaign";
import { type Finding, outcomeOf } from "../../protocol/findings";
import { escapeMarkdown, inlineCode } from "../../protocol/markdown";
import { named } from "../../run/campaign/display";
import { withMerged } from "../../run/campaign/merge";
import { counted } from "../wording";
import type { Member, Plan } from "./plan";

function wasFuzzed({ outcome, findings }: FuzzRow): boolean {
  return outcome === "clean" || findings.length > 0;
}

function isWaiting({ row, through }: Member): boolean {
  return row.outcome === "skipped" && !through;
}

/** Why the campaign shows too little to call the code clean. Undefined if it shows enough. */
function shortfall({ members, changes, unread }: Plan, isOfChanges: boolean): string | undefined {
  const tried = members.filter(({ row }) => row.outcome !== "skipped");
  const fuzzed = tried.filter(({ row }) => wasFuzzed(row));
  const seen = new Set(fuzzed.flatMap((member) => member.changes));
  const missed = changes.reached.filter((change) => !seen.has(change));
  if (missed.length > 0) {
    const fix = members.some(isWaiting) ? "Raise --time." : "The targets' own results say why.";
    return `No target that was fuzzed reaches the change in ${named(missed)}. ${fix}`;
  }
  if (isOfChanges && unread.length > 0) return `${named(unread)} changed, and could not be read as source.`;
  const isEnough = fuzzed.length * 2 >= tried.length || changes.reached.length > 0;
  return isEnough
    ? undefined
    : `Of ${counted(tried.length, "function")}, ${tried.length - fuzzed.length} could not be fuzzed properly.`;
}

export function campaignReport(plan: Plan, findings: Finding[], isOfChanges: boolean): FuzzCampaignReport {
  const targets = plan.members.map(({ row }) => withMerged(row, findings));
  const missing = shortfall(plan, isOfChanges);
  const outcome = outcomeOf(findings, missing === undefined);
  const lead = targets.find((row) => row.outcome === "bug") ?? targets.find(wasFuzzed) ?? targets[0];
  const { target, path = [], harness, corpus, coverage } = lead ?? {};
  const { firstExecutionMs } = plan;
  return {
    outcome,
    reason: lead ? (lead.reason ?? "too_many_errors") : "nothing_changed",
    ...(outcome === "inconclusive" && { explanation: findings[0]?.reason ?? missing }),
    ...(target && { target }),
    path,
    ...(harness && { harness }),
    ...(corpus && { corpus }),
    executions: targets.reduce((sum, { executions }) => sum + executions, 0),
    ...(firstExecutionMs !== undefined && { firstExecutionMs }),
    ...(coverage && { coverage }),
    findings,
    targets,
  };
}

/** In Markdown. */
export function headlineOf(
  { outcome, explanation, findings, targets }: FuzzCampaignReport,
  { changed }: FuzzCampaignRequest,
) {
  if (targets.length === 0 && outcome === "clean")
    return `**Nothing to fuzz:** no code that an input can reach has changed since ${inlineCode(changed ?? "")}.`;
  const fuzzed = counted(targets.filter(wasFuzzed).length, "function");
  const failed = targets.filter((row) => row.outcome !== "skipped" && !wasFuzzed(row)).length;
  const confirmed = findings.filter(({ verdict }) => verdict === "confirmed").length;
  const unconfirmed = findings.length - confirmed;
  if (outcome === "inconclusive" && unconfirmed === 0) return `**Inconclusive.** ${escapeMarkdown(explanation ?? "")}`;
  const besides = unconfirmed > 0 ? `, and ${counted(unconfirmed, "unconfirmed finding")},` : "";
  const headline = {
    bug: `**Found ${counted(confirmed, "confirmed bug")}**${besides} in fuzzing ${fuzzed}.`,
    clean: `**No bug found** in fuzzing ${fuzzed}.`,
    inconclusive: `**Inconclusive:** ${counted(unconfirmed, "unconfirmed finding")} in fuzzing ${fuzzed}.`,
  }[outcome];
  return failed > 0 ? `${headline} ${failed} more could not be fuzzed properly.` : headline;
}

/** What was left out, and what to do next. In Markdown. */
export function notesOn({ members, more, changes, unread }: Plan, { findings }: FuzzCampaignReport): string[] {
  const waiting = more + members.filter(isWaiting).length;
  const [finding] = findings;
  return [
    waiting > 0 && `There was no time for ${counted(waiting, "more function")}: raise \`--time\`.`,
    changes.unreached.length > 0 &&
      `No function with an input was seen to call ${escapeMarkdown(named(changes.unreached))}, which changed.`,
    unread.length > 0 && `Left out as too large or unreadable: ${escapeMarkdown(named(unread))}.`,
    finding && `To see a finding again, run ${inlineCode(`faultline replay ${finding.dir}`)}.`,
  ].filter((note) => typeof note === "string");
}
