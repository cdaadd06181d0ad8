import { type Count, type Finding, type Outcome, outcomeOf } from "../../protocol/findings";
import type { VerifyReport } from "../../protocol/verify";
import type { FinalEvidence } from "../evidence/final";
import type { FlowResult } from "../graph";
import type { Job } from "../job";
import { stageIndex } from "../stages/progress";
import { stageStatuses } from "../stages/statuses";

/** What a run did. `flow` is absent where only the structural checks ran. */
export type Work = { job: Job; flow: FlowResult | undefined; evidence: FinalEvidence | undefined };

/** What follows from it. The result, the report and the closing text all say this. */
export type Conclusion = Pick<VerifyReport, "scope" | "stages" | "tests"> & {
  outcome: Outcome;
  findings: Finding[];
  lines: Count | undefined;
  /** Why the run does not count as finished. */
  doubts: string[];
};

const CHECK_STATUS = { passed: "completed", failed: "failed", "not-applicable": "skipped" } as const;

export function conclude({ job, flow, evidence }: Work): Conclusion {
  const { structural } = job;
  const { stages } = job.flow;
  const findings = [...(evidence?.bugs.map(({ finding }) => finding) ?? []), ...(structural?.findings ?? [])];
  // The figures of a functional run are those of the tests that the user keeps.
  const byRule = job.run.model ? undefined : structural;
  const count = (status: "passed" | "failed") =>
    (byRule?.tests[status] ?? 0) + (evidence?.run.tests.filter((test) => test.status === status).length ?? 0);

  const doubts = [...(evidence?.doubts ?? [])];
  if (flow?.stop) {
    const name = stages[stageIndex(stages, flow.progress)]?.name;
    doubts.unshift(`The stage "${name}" is not finished. ${flow.stop.reason}`);
  }
  if (structural?.finished === false) {
    const failed = structural.checks.filter((check) => check.status === "failed").map((check) => check.detail);
    doubts.push(["The structural checks did not finish.", ...failed, ...structural.notes].join("\n"));
  }

  const statuses = flow && stageStatuses(stages, flow.progress, flow.stop?.status ?? "pending");
  return {
    outcome: outcomeOf(findings, doubts.length === 0),
    scope: job.run.model ? "functional" : "structural",
    stages: statuses
      ? stages.map(({ name }, index) => ({ name, status: statuses[index] ?? "pending" }))
      : (structural?.checks ?? []).map(({ name, status }) => ({ name, status: CHECK_STATUS[status] })),
    tests: { passed: count("passed"), failed: count("failed") },
    lines: (evidence?.run.coverage ?? byRule?.coverage)?.lines,
    findings,
    doubts,
  };
}
