import { existsSync } from "node:fs";
import { type Outcome, outcomeOf } from "../protocol/findings";
import type { FuzzReport } from "../protocol/fuzz";
import { escapeMarkdown, inlineCode } from "../protocol/markdown";
import { type Job, present } from "./job";
import type { FuzzState } from "./state";
import { counted, describeCoverage, describeSite } from "./wording";

/** Fewer than this are hardly more than the seeds. */
const FEWEST_INPUTS = 20;

/** Why the run shows too little to call the function clean. Undefined if it shows enough. */
function shortfall({ limits }: Job, state: FuzzState): string | undefined {
  const { best, built, run, contextAnalysis } = state;
  if (run?.status === "crashed" && !contextAnalysis)
    return `A crash could not be analysed: ${run.crash.kind}, ${run.crash.message}.`;
  if (state.unexplained) {
    return `A crash (${state.unexplained}) did not happen again with its input alone. It may depend on what earlier calls left behind.`;
  }
  if (best) {
    // The lines after a call count as covered even if it never returns, so coverage alone would flatter.
    const { reachedStubs, targetRuns, exits = 0 } = best.coverage;
    const stopped = reachedStubs.reduce((sum, { runs }) => sum + runs, 0);
    if (stopped === 0 && exits >= targetRuns && best.percent < 100)
      return "Every input ends in a call of exit, so the function may need set-up that the harness lacks.";
    if (state.executions < FEWEST_INPUTS && best.percent < 100)
      return `There was time for only ${counted(state.executions, "input")}. Raise --time, or the setting fuzz.time.`;
    if (stopped === 0 || (stopped < targetRuns / 2 && best.percent >= limits.coverageTarget)) return undefined;
    const stubs = reachedStubs.map(({ name }) => name);
    return `Inputs stop at ${stubs.join(", ")}, defined nowhere. Set sources or libraries in .faultline/config.yaml.`;
  }
  if (built?.ok === false) return built.reason;
  if (run?.status === "failed") return run.reason;
  if (contextAnalysis?.feasibility === "harness_fault") return `The harness is at fault. ${contextAnalysis.reason}`;
  return state.errors.at(-1) ?? "No round of fuzzing was completed.";
}

export function buildReport(job: Job, state: FuzzState): FuzzReport {
  const { workspace } = job.run;
  const coverage = state.best?.coverage ?? state.coverage;
  const missing = shortfall(job, state);
  const outcome = outcomeOf(state.findings, missing === undefined);
  return {
    outcome,
    reason: present(state.end, "an end reason"),
    ...(outcome === "inconclusive" && { explanation: state.findings[0]?.reason ?? missing }),
    target: job.subject.target,
    path: state.path,
    ...(existsSync(job.harnessFile.path) && { harness: workspace.relative(job.harnessFile.path) }),
    ...(existsSync(job.corpus) && { corpus: workspace.relative(job.corpus) }),
    executions: state.executions,
    ...(state.firstExecutionMs !== undefined && { firstExecutionMs: state.firstExecutionMs }),
    ...(coverage && { coverage: { lines: coverage.lines, branches: coverage.branches } }),
    findings: state.findings,
  };
}

function headline(report: FuzzReport): string {
  const name = inlineCode(report.target.function);
  const confirmed = report.findings.filter(({ verdict }) => verdict === "confirmed").length;
  const unconfirmed = report.findings.length - confirmed;
  const headlines: Record<Outcome, string> = {
    bug: `**Found ${counted(confirmed, "confirmed bug")}** through ${name}.`,
    clean: `**No bug found** in ${name}.`,
    inconclusive:
      unconfirmed > 0
        ? `**Inconclusive:** ${name} has ${counted(unconfirmed, "unconfirmed finding")}.`
        : `**Inconclusive:** ${name} could not be fuzzed properly.`,
  };
  return `${headlines[report.outcome]} ${escapeMarkdown(report.explanation ?? "")}`.trim();
}

/** The run's last words, in Markdown: what was found, what was done, and by what means. */
export function closingText({ run, limits }: Job, state: FuzzState, report: FuzzReport): string {
  const coverage = state.best?.coverage ?? state.coverage;
  const origin = (state.best?.harness ?? state.harness)?.origin ?? "rule";
  const author = { rule: "was written by rule", model: "was written by the model", user: "is your own" }[origin];
  const lines = [run.model ? `Worked with the model ${inlineCode(run.model.id)}.` : "Worked by rule, with no model."];
  if (report.executions > 0) {
    lines.push(
      `Ran ${counted(report.executions, "input")}${coverage ? `, covering ${describeCoverage(coverage)}` : ""}.`,
    );
  }
  const [gap] = coverage?.gaps ?? [];
  if (gap && state.best && state.best.percent < limits.coverageTarget) {
    lines.push(`Much of the code was not reached. The largest gap is in ${escapeMarkdown(describeSite(gap))}.`);
  }
  if (report.harness) {
    const invitation = report.outcome === "inconclusive" ? " Edit it and fuzz again: your edits are kept." : "";
    lines.push(`The harness ${inlineCode(report.harness)} ${author}.${invitation}`);
  }
  for (const { dir } of report.findings)
    lines.push(
      `To see a finding again, run ${inlineCode(`faultline replay ${dir}`)}, or the reproduce.sh in that folder.`,
    );
  const built = state.built?.ok ? state.built.notes : [];
  lines.push(...[...new Set([...built, ...state.notes, ...state.errors])].map(escapeMarkdown));
  return `${headline(report)}\n\n${lines.map((line) => `- ${line}`).join("\n")}`;
}
