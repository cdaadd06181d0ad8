import { type Count, type Finding, type Outcome, outcomeOf } from "../../protocol/findings";
import type { MutationScore, VerifyReport } from "../../protocol/verify";
import { usesChecker } from "../checkers/checker";
import { lineCoverageChecker } from "../checkers/line-coverage";
import { mutationChecker } from "../checkers/mutation";
import type { FinalEvidence } from "../evidence/final";
import type { MutationEvidence } from "../evidence/mutation";
import type { FlowResult } from "../graph";
import type { Job } from "../job";
import { stageIndex } from "../stages/progress";
import { stageStatuses } from "../stages/statuses";
import { waiverOfFinding } from "../waivers/waivers";

/** What a run did. `flow` is absent where only the structural checks ran. */
export type Work = {
  job: Job;
  flow: FlowResult | undefined;
  evidence: FinalEvidence | undefined;
  /** The sealed files that changed during the run. */
  tampered: string[];
};

/** What follows from it. The result, the report and the closing text all say this. */
export type Conclusion = Pick<VerifyReport, "scope" | "stages" | "tests" | "mutation"> & {
  outcome: Outcome;
  findings: Finding[];
  waivedFindings: Finding[];
  lines: Count | undefined;
  /** Why the run does not count as finished. */
  doubts: string[];
};

const CHECK_STATUS = { passed: "completed", failed: "failed", "not-applicable": "skipped" } as const;

export function conclude({ job, flow, evidence, tampered }: Work): Conclusion {
  const { structural } = job;
  const { stages } = job.flow;
  const found = [...(evidence?.bugs.map(({ finding }) => finding) ?? []), ...(structural?.findings ?? [])];
  const waivedFindings = found.filter((finding) => waiverOfFinding(job.waivers, finding));
  const findings = found.filter((finding) => !waivedFindings.includes(finding));
  // The figures of a functional run are those of the tests that the user keeps.
  const byRule = job.agent === "none" ? structural : undefined;
  const count = (status: "passed" | "failed") =>
    (byRule?.tests[status] ?? 0) + (evidence?.run.tests.filter((test) => test.status === status).length ?? 0);

  const doubts = [...(evidence?.doubts ?? [])];
  if (flow?.stop) {
    const name = stages[stageIndex(stages, flow.progress)]?.name;
    doubts.unshift(`The stage "${name}" is not finished. ${flow.stop.reason}`);
  } else if (tampered.length > 0) {
    doubts.unshift(`${tampered.join(", ")} changed during the run, so its results no longer count. Verify again.`);
  }
  const needsVerilator = stages.some(
    (stage) => usesChecker(stage, mutationChecker) || usesChecker(stage, lineCoverageChecker),
  );
  if (flow && needsVerilator && job.design.simulator === "icarus") {
    doubts.push("Icarus measures neither line coverage nor mutants, so nothing is signed off. Verify on Verilator.");
  }
  if (structural?.finished === false) {
    const failed = structural.checks.filter((check) => check.status === "failed").map((check) => check.detail);
    doubts.push(["The structural checks did not finish.", ...failed, ...structural.notes].join("\n"));
  }

  const statuses = flow && stageStatuses(stages, flow.progress, flow.stop?.status ?? "pending");
  return {
    outcome: outcomeOf(findings, doubts.length === 0),
    scope: job.agent === "none" ? "structural" : "functional",
    stages: statuses
      ? stages.map(({ name }, index) => ({ name, status: statuses[index] ?? "pending" }))
      : (structural?.checks ?? []).map(({ name, status }) => ({ name, status: CHECK_STATUS[status] })),
    tests: { passed: count("passed"), failed: count("failed") },
    lines: (evidence?.run.coverage ?? byRule?.coverage)?.lines,
    mutation: evidence?.mutation && scoreOf(evidence.mutation),
    findings,
    waivedFindings,
    doubts,
  };
}

function scoreOf({ notes: _, ...score }: MutationEvidence): MutationScore {
  return score;
}
