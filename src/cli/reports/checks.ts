import { posix } from "node:path";
import type { FuzzCampaignReport, Row, VerifyCampaignReport } from "../../protocol/campaign";
import type { Count, Finding } from "../../protocol/findings";
import type { FuzzReport } from "../../protocol/fuzz";
import type { GradeReport, Mutation } from "../../protocol/grade";
import type { Status } from "../../protocol/parts";
import type { FindingReplay } from "../../protocol/replay";
import type { VerifyReport } from "../../protocol/verify";
import { describeFinding } from "../summaries";
import type { Account, Check } from "./account";

type Verdict = Pick<Check, "status" | "message" | "details">;
type FuzzTarget = Pick<Row, "outcome" | "explanation" | "findings"> &
  Partial<Pick<Row, "seconds">> &
  Pick<FuzzReport, "target" | "executions" | "coverage">;

const STATUS = {
  clean: "passed",
  bug: "failed",
  inconclusive: "unknown",
  error: "unknown",
  skipped: "skipped",
} as const satisfies Record<Row["outcome"], Check["status"]>;

const lines = (count: Count | undefined): string => (count ? `, ${count.covered} of ${count.total} lines run` : "");

function withStack(finding: Finding): string {
  const frames = (finding.stack ?? []).map((frame) => `    at ${frame.function} (${frame.file}:${frame.line})`);
  return [describeFinding(finding), ...frames].join("\n");
}

function verdictOn(row: Pick<Row, "outcome" | "explanation" | "findings">, figures: string): Verdict {
  const worst = row.findings.find(({ verdict }) => verdict === "confirmed") ?? row.findings[0];
  return {
    status: STATUS[row.outcome],
    message: worst ? describeFinding(worst).split("\n", 1)[0] : row.explanation,
    details: [...row.findings.map(withStack), row.explanation, figures].filter(Boolean).join("\n\n"),
  };
}

/** A finding's folder names it, since that stays the same from run to run. */
function findingCheck(finding: Finding): Check {
  const outcome = finding.verdict === "confirmed" ? "bug" : "inconclusive";
  return { group: finding.file, name: posix.basename(finding.dir), ...verdictOn({ outcome, findings: [finding] }, "") };
}

/** Of a run that gave no result, but may have found something before it failed. */
export function findingsAccount(findings: Finding[]): Account {
  return { findings, checks: findings.map(findingCheck) };
}

/** Viewers take test cases of one name for one, so overloads have their lines too. */
function fuzzChecks(rows: readonly FuzzTarget[]): Check[] {
  return rows.map((row) => {
    const { file, line, function: name } = row.target;
    const namesakes = rows.filter(({ target }) => target.file === file && target.function === name);
    const figures = `${row.executions} executions${lines(row.coverage?.lines)}.`;
    return {
      group: file,
      name: namesakes.length > 1 ? `${name}:${line}` : name,
      seconds: row.seconds,
      ...verdictOn(row, figures),
    };
  });
}

function moduleChecks({ modules }: VerifyCampaignReport): Check[] {
  return modules.map((row) => {
    const figures = `${row.tests.passed} tests passed, ${row.tests.failed} failed${lines(row.coverage?.lines)}.`;
    return { group: row.file, name: row.module, seconds: row.seconds, ...verdictOn(row, figures) };
  });
}

function stageChecks({ stages, findings, outcome, scope, reason, report }: VerifyReport): Check[] {
  const group = report ? posix.dirname(report) : "verify";
  const verdictOf = (status: Status): Verdict => {
    if (status === "completed") return { status: "passed" };
    if (status === "skipped") return { status: "skipped" };
    // A structural check fails on what it observes, and the finding says whether that is a bug.
    if (scope === "structural" && !reason) return { status: STATUS[outcome], message: "See the findings." };
    return { status: "unknown", message: reason ?? `The stage is ${status}.` };
  };
  const checks = stages.map(({ name, status }) => ({ group, name, ...verdictOf(status) }));
  const isUntold = reason && !checks.some(({ message }) => message === reason);
  const doubt = isUntold ? [{ group, name: "sign-off", status: "unknown", message: reason } as const] : [];
  return [...checks, ...doubt, ...findings.map(findingCheck)];
}

/** Of Fuzz or Verify, on one target or on many. */
export function runAccount(result: FuzzReport | FuzzCampaignReport | VerifyReport | VerifyCampaignReport): Account {
  const { findings, outcome } = result;
  // Where a campaign as a whole passes, a target that it could not work on must not fail the build.
  const excused = (check: Check): Check =>
    outcome === "clean" && check.status === "unknown" ? { ...check, status: "skipped" } : check;
  if ("targets" in result) return { findings, checks: fuzzChecks(result.targets).map(excused) };
  if (!("stages" in result)) return { findings, checks: fuzzChecks([result]) };
  const checks = "modules" in result ? moduleChecks(result).map(excused) : stageChecks(result);
  return { findings, checks, survivors: result.mutation?.survivors };
}

function listSurvivors({ survivors }: Mutation): string {
  return survivors.map(({ file, line, change }) => `${file}:${line}: survived: ${change}`).join("\n");
}

export function gradeAccount({ tests, failures, mutation, gate, passed, notes }: GradeReport): Account {
  const group = "grade";
  // With no test to kill them, the survivors say nothing.
  const graded = tests.passed > 0 ? mutation : { ...mutation, survivors: [] };
  const message =
    mutation.total === 0
      ? "The design has no logic to mutate, so its tests cannot be graded."
      : `The tests killed ${mutation.killed} of ${mutation.total} mutants. The gate is ${gate}%.`;
  const score: Check = {
    group,
    name: "mutation gate",
    status: passed ? "passed" : mutation.total === 0 ? "unknown" : "failed",
    message,
    details: [message, listSurvivors(graded), ...notes].filter(Boolean).join("\n"),
  };
  const failed = failures.map(({ test, message }): Check => ({ group, name: test, status: "failed", message }));
  return { findings: [], checks: [score, ...failed], survivors: graded.survivors };
}

/** A finding that could not be replayed stays among the findings, so that its alert is not closed as fixed. */
export function replayAccount(replays: readonly FindingReplay[]): Account {
  const checks = replays.map(({ dir, finding, status, message, details }): Check => {
    const present = finding?.verdict === "confirmed" ? "failed" : "unknown";
    return {
      group: finding?.file ?? posix.dirname(dir),
      name: posix.basename(dir),
      status: ({ present, fixed: "passed", unknown: "unknown", waived: "skipped" } as const)[status],
      message,
      details,
    };
  });
  const findings = replays.flatMap(({ finding, status, message }) => {
    if (!finding || status === "fixed" || status === "waived") return [];
    return { ...finding, reason: [finding.reason, message].filter(Boolean).join("\n") };
  });
  return { checks, findings };
}
