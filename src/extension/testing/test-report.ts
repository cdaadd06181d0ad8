import { visible } from "../../protocol/presentation";
import type { SavedResults } from "../results/saved-results";
import * as vscode from "../vscode";
import type { TestProblem, Verdict } from "./test-tree";

function messageOf(results: SavedResults, { text, place, stack, expected, actual }: TestProblem): vscode.TestMessage {
  const message = new vscode.TestMessage(text);
  if (expected !== undefined && actual !== undefined)
    Object.assign(message, { expectedOutput: expected, actualOutput: actual });
  if (place) message.location = results.locationOf(place);
  message.stackTrace = stack?.map((frame) => {
    const { uri, range } = results.locationOf(frame);
    return new vscode.TestMessageStackFrame(frame.label, uri, range.start);
  });
  return message;
}

/** The run's output is a terminal, which must not be given a program's control characters. */
export function print(run: vscode.TestRun, text: string, item?: vscode.TestItem): void {
  run.appendOutput(`${visible(text).replaceAll("\n", "\r\n")}\r\n`, undefined, item);
}

/** A `quiet` failure puts no message beside its line, where Problems has one already. */
export function reportVerdict(
  { run, results }: { run: vscode.TestRun; results: SavedResults },
  item: vscode.TestItem,
  { state, summary, problems }: Omit<Verdict, "at">,
  { quiet = false, duration }: { quiet?: boolean; duration?: number | undefined } = {},
): void {
  print(run, `${item.label}: ${summary}`, item);
  for (const { text } of problems) if (text !== summary) print(run, text, item);
  if (state === "skipped") run.skipped(item);
  else if (state === "passed") run.passed(item, duration);
  else run[state](item, quiet ? [] : problems.map((problem) => messageOf(results, problem)), duration);
}
