import { readCheckpointList, testsByCheckpoint } from "../evidence/checkpoints";
import { statementsOf } from "../statements";
import { type Block, few, list, place, table } from "./blocks";
import type { Work } from "./conclusion";
import { describeCount } from "./summary";
import { traceStatements } from "./trace";

export async function describeStatements({ job, flow, evidence }: Work): Promise<Block[]> {
  if (!flow || !evidence || job.agent === "none") return [];
  const { groups } = await readCheckpointList(job);
  const bugs = evidence.bugs.map(({ bug }) => bug.record);
  const traces = traceStatements(statementsOf(job.specification), groups, evidence.run.tests, bugs);
  if (traces.length === 0) return [];
  const uncovered = traces.filter(({ result }) => result === "not covered").length;
  const rows = traces.map(({ statement, checkpoints, tests, result }) => [
    statement.text.replaceAll("`", ""),
    result,
    checkpoints.map((path) => path.replace(/^.*\//, "")).join(", "),
    few(tests),
  ]);
  return [
    `Statements: ${traces.length}. Covered by no checkpoint: ${uncovered}, which includes any that demand nothing. ` +
      "The model chose which checkpoints stand for a statement; the hits and results are measured. " +
      '"Not judged" means that only failing tests hit a checkpoint.',
    table(["Statement", "Result", "Checkpoints", "Tests"], rows),
  ];
}

export function describeCoverage({ job, evidence }: Work): Block[] {
  const coverage = evidence?.run.coverage ?? job.structural?.coverage;
  if (!coverage) return [];
  const checkpoints = evidence ? [...testsByCheckpoint(evidence.run)] : [];
  const hit = { covered: checkpoints.filter(([, tests]) => tests.length > 0).length, total: checkpoints.length };
  const uncovered = evidence?.run.coverage
    ? table(
        ["Line not run", "The model's explanation, not verified"],
        evidence.uncovered.map((line) => [place(line), line.waived ? "(waived by the user)" : (line.reason ?? "")]),
      )
    : table(
        ["Line not run"],
        coverage.uncovered.map((line) => [place(line)]),
      );
  return [
    evidence?.run.coverage ? "Reached by the tests:" : "Reached by the structural checks:",
    list([
      `Lines: ${describeCount(coverage.lines)}`,
      `Toggles: ${describeCount(coverage.toggles)}`,
      hit.total > 0 && `Checkpoints: ${describeCount(hit)}`,
    ]),
    table(
      ["Checkpoint", "Hit by"],
      checkpoints.map(([path, tests]) => [path, few(tests) || "no test"]),
    ),
    uncovered,
  ];
}
