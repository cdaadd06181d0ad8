import { when } from "../chat/pick-session";
import { plainMessage } from "../plain-text";
import { standingOf } from "../results/result-wording";
import * as vscode from "../vscode";
import type { Command } from "./command";

export const RESULT_COMMANDS: Record<string, Command> = {
  /** That of one result, or else of the latest on each function and module. */
  async showCoverage({ results, testing }, resultId) {
    await results.refresh();
    const latest = new Map(
      results.overview.results
        .toReversed()
        .map(({ id, kind, name, place }) => [kind === "fuzz" ? id : `${place.file}:${name}`, id]),
    );
    return testing.showCoverage(typeof resultId === "string" ? [resultId] : [...latest.values()]);
  },

  /** What a CodeLens has no room for. */
  async showResult({ results }, resultId) {
    const { findings, results: all } = results.overview;
    const result = all.find(({ id }) => id === resultId);
    if (!result) return;
    const advice = result.findings.length > 0 ? "Run it again to look for more." : result.explanation;
    const text = `${result.name}, ${when(result.at)}: ${standingOf(result, findings).text}. ${advice ?? ""}`;
    void vscode.window.showInformationMessage(plainMessage(text.trim()));
  },
};
