import type { Finding } from "../../protocol/findings";
import type { FuzzReport } from "../../protocol/fuzz";
import { escapeMarkdown, inlineCode } from "../../protocol/markdown";
import type { FixVerdict } from "../../protocol/results";
import type { VerifyReport } from "../../protocol/verify";
import { describeEffort, doubtOf } from "./evidence-text";

function listed(findings: readonly Finding[]): string {
  return findings
    .map(({ kind, file, line }) => `${escapeMarkdown(kind)} at ${inlineCode(`${file}:${line}`)}`)
    .join(", ");
}

/**
 * The verdict on a finding whose replay passes, from a fresh run on the same code. `known` holds the folders of the
 * findings from before the edits: those do not count against a fix, and any new one may be its doing.
 */
export function judgeRerun(finding: Finding, rerun: FuzzReport | VerifyReport, known: ReadonlySet<string>): FixVerdict {
  const verifies = "tests" in rerun;
  const passes = verifies ? "Its test now passes" : "Its input no longer crashes";
  const again = verifies ? "verifying again" : `fuzzing ${inlineCode(rerun.target.function)} again`;
  const fresh = rerun.findings.filter(({ dir }) => !known.has(dir));
  const verdict = (status: FixVerdict["status"], rest: string): FixVerdict => ({
    status,
    finding,
    reason: `${passes}, ${rest}`,
    ...(fresh.length > 0 && { fresh }),
  });

  // An edit moves lines, and a crash's folder is named after its line.
  const moved = (other: Finding) =>
    !verifies && other.kind === finding.kind && other.file === finding.file && other.function === finding.function;
  const same = [...rerun.findings.filter(({ dir }) => dir === finding.dir), ...fresh.filter(moved)];
  if (same.length > 0) return verdict("not_fixed", `but ${again} found ${listed(same.slice(0, 1))} once more.`);
  if (fresh.length > 0) return verdict("unproven", `but ${again} found something new: ${listed(fresh)}.`);
  // An earlier attempt at a fix leaves the moved bug behind as a finding of its own.
  const alike = rerun.findings.filter(moved);
  if (alike.length > 0) {
    return verdict("unproven", `but ${again} found ${listed(alike)}, which may be the same bug on another line.`);
  }

  // Findings from before decide the outcome, which then does not say whether the run got anywhere.
  const gotThrough = verifies ? !rerun.reason : Boolean(rerun.coverage?.lines.covered);
  const finished = rerun.outcome === "clean" || (rerun.findings.length > 0 && gotThrough);
  if (!finished) return verdict("unproven", `but ${again} was inconclusive. ${escapeMarkdown(doubtOf(rerun) ?? "")}`);
  const others = rerun.findings.length > 0 ? ` Still there from before: ${listed(rerun.findings)}.` : "";
  return verdict("fixed", `and ${again} found nothing new. It ${describeEffort(rerun)}.${others}`);
}
