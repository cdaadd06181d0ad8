import type { Finding, Outcome, ReplayReport } from "./findings";

/** What became of one saved finding. */
export interface FindingReplay {
  dir: string;
  /** `unknown`: it could not be read, built or judged. `waived`: the user has waived or dismissed it, so it was not run. */
  status: "present" | "fixed" | "unknown" | "waived";
  message: string;
  details?: string | undefined;
  /** At its place in today's source, where the replay shows that. Absent if it cannot be read. */
  finding?: Finding | undefined;
}

export interface ReplayAllReport {
  outcome: Outcome;
  /** Those that are still there. */
  findings: Finding[];
  replays: FindingReplay[];
}

/** An edit moves lines, so a crash that is still there is placed by its new stack. */
export function placedToday({ finding, stack, status, message, details }: ReplayReport): FindingReplay {
  const site = stack?.[0];
  return { dir: finding.dir, status, message, details, finding: site ? { ...finding, ...site, stack } : finding };
}

export function countReplays(replays: readonly FindingReplay[]): string {
  if (replays.length === 0) return "There are no saved findings in .faultline/findings, so there is nothing to replay.";
  const words = { present: "still there", unknown: "could not be judged", fixed: "fixed", waived: "waived" };
  const counts = Object.entries(words).flatMap(([wanted, word]) => {
    const count = replays.filter(({ status }) => status === wanted).length;
    return count > 0 ? `${count} ${word}` : [];
  });
  return `${replays.length} saved ${replays.length === 1 ? "finding" : "findings"}: ${counts.join(", ")}.`;
}
