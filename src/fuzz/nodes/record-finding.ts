import path from "node:path";
import type { Finding } from "../../protocol/findings";
import { findingFolder, saveFinding } from "../../run/findings";
import { crashExhibits } from "../exhibits";
import type { Job } from "../job";
import type { Reachability, Reproduction } from "../languages/language";

/** Saves a finding. `wasShown` keeps it in the folder of a confirmed one, though a model has cast doubt on it since. */
export async function recordFinding(
  { run, subject, harnessFile }: Job,
  found: Reproduction,
  reach: Reachability,
  wasShown = false,
): Promise<Finding> {
  const shown = reach.reproduction ?? found;
  const { harness, crash } = shown;
  // An unconfirmed finding must not replace what a run on another function confirmed at the same line.
  const identity = reach.feasible || wasShown ? crash.signature : `${crash.signature} under ${subject.target.function}`;
  const folder = findingFolder(run, crash.kind, identity);
  return saveFinding(run, {
    mode: "fuzz",
    finding: {
      kind: crash.kind,
      verdict: reach.feasible ? "confirmed" : "unconfirmed",
      message: crash.message,
      ...(crash.site ?? subject.target),
      reason: reach.reason,
      ...(crash.site && { stack: [crash.site, ...crash.callers] }),
    },
    identity,
    evidence: {
      target: subject.target,
      entry: reach.reproduction?.entry,
      harnessOrigin: harness.origin,
      harnessFolder: harness.origin === "user" ? run.workspace.relative(path.dirname(harnessFile.path)) : undefined,
      signature: crash.signature,
    },
    files: {
      input: Buffer.from(crash.input, "base64"),
      "report.txt": crash.report,
      ...(await subject.reproducer(shown, folder)),
    },
    exhibits: (dir) => crashExhibits(crash, dir),
  });
}

/** The run's findings, with one more or with a newer verdict on one. */
export function withFinding(findings: readonly Finding[], finding: Finding): Finding[] {
  return [...findings.filter(({ dir }) => dir !== finding.dir), finding];
}
