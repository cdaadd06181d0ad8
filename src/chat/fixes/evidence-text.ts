import type { Finding, ReplayReport } from "../../protocol/findings";
import type { FuzzReport } from "../../protocol/fuzz";
import { FIX_TITLES } from "../../protocol/presentation";
import type { FixVerdict } from "../../protocol/results";
import type { VerifyReport } from "../../protocol/verify";
import { cutText } from "../../session/stream";
import type { Workspace } from "../../workspace/workspace";

const EXCERPT_LENGTH = 2500;
/** Where a fuzz finding and a verification finding tell what went wrong. */
const ACCOUNTS = ["report.txt", "README.md"];

export function describeFinding({ verdict, kind, file, line, function: name, message, dir }: Finding): string {
  return `${verdict} ${kind} at ${file}:${line}${name ? ` in ${name}` : ""}: ${message} (dir: ${dir})`;
}

export function describeReplay({ status, finding, message, details = "" }: ReplayReport): string {
  const headline = status === "present" ? "It still fails." : "It no longer fails.";
  return [`${headline} ${message}`, describeFinding(finding), cutText(details, EXCERPT_LENGTH)].join("\n").trim();
}

/** How much a run did, as a clause. */
export function describeEffort(report: FuzzReport | VerifyReport): string {
  const { covered, total } = report.coverage?.lines ?? {};
  const lines = total ? `, covering ${covered} of ${total} lines` : "";
  if ("tests" in report)
    return `passed ${report.tests.passed} of ${report.tests.passed + report.tests.failed} tests${lines}`;
  return `ran ${report.executions.toLocaleString("en")} inputs${lines}`;
}

/** Why a run does not count as finished, if it says. */
export function doubtOf(report: FuzzReport | VerifyReport): string | undefined {
  return "tests" in report ? report.reason : report.explanation;
}

async function accountOf(workspace: Workspace, { dir }: Finding): Promise<string> {
  const texts = await Promise.all(ACCOUNTS.map((name) => workspace.readText(`${dir}/${name}`).catch(() => "")));
  return cutText(texts.find(Boolean) ?? "", EXCERPT_LENGTH);
}

/** Verdicts for the model: each sentence once, under the findings that it is about, and then what is new in full. */
export async function describeVerdicts(workspace: Workspace, verdicts: readonly FixVerdict[]): Promise<string> {
  const sentenceOf = ({ status, reason }: FixVerdict) => `${FIX_TITLES[status]}: ${reason}`;
  const groups = [...new Set(verdicts.map(sentenceOf))].map((sentence) => {
    const about = verdicts.filter((verdict) => sentenceOf(verdict) === sentence);
    return [...about.map(({ finding }) => `- ${describeFinding(finding)}`), sentence].join("\n");
  });
  const fresh = new Map(verdicts.flatMap(({ fresh = [] }) => fresh).map((finding) => [finding.dir, finding]));
  const news = [...fresh.values()].map(
    async (finding) => `New: ${describeFinding(finding)}\n${await accountOf(workspace, finding)}`,
  );
  return [...groups, ...(await Promise.all(news))].join("\n\n").trim();
}

/** A run's result for the model, with enough of each finding's evidence to start on a fix. */
export async function describeRun(workspace: Workspace, report: FuzzReport | VerifyReport): Promise<string> {
  const accounts = await Promise.all(report.findings.map((finding) => accountOf(workspace, finding)));
  return [
    `Outcome: ${report.outcome}. It ${describeEffort(report)}. ${doubtOf(report) ?? ""}`.trim(),
    ...report.findings.map(describeFinding),
    ...accounts.filter(Boolean),
  ].join("\n\n");
}
