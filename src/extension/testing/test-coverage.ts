import type { FileCoverage } from "../../protocol/coverage";
import type { SavedResults } from "../results/saved-results";
import * as vscode from "../vscode";

const counts = new WeakMap<vscode.FileCoverage, FileCoverage>();

function tally(runs: FileCoverage["lines"]): vscode.TestCoverageCount {
  return new vscode.TestCoverageCount(runs.filter(([, count]) => count > 0).length, runs.length);
}

/** Adds what these results covered to a run. Returns the files that are shown, and those that have changed since. */
export async function addCoverage(run: vscode.TestRun, results: SavedResults, resultIds: string[]) {
  const { files, stale } = await results.coverage(resultIds);
  for (const file of files) {
    const branches = file.branches?.length ? tally(file.branches) : undefined;
    const summary = new vscode.FileCoverage(results.uriOf(file.file), tally(file.lines), branches);
    counts.set(summary, file);
    run.addCoverage(summary);
  }
  return { shown: files.map(({ file }) => file), stale };
}

/** VS Code asks for a file's lines when it opens the file. */
export async function loadDetailedCoverage(_run: vscode.TestRun, summary: vscode.FileCoverage) {
  const { lines = [], branches = [] } = counts.get(summary) ?? {};
  const ways = new Map<number, vscode.BranchCoverage[]>();
  for (const [line, runs] of branches) ways.set(line, [...(ways.get(line) ?? []), new vscode.BranchCoverage(runs)]);
  return lines.map(
    ([line, runs]) => new vscode.StatementCoverage(runs, new vscode.Position(line - 1, 0), ways.get(line)),
  );
}
