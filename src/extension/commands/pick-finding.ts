import path from "node:path";
import { UserError } from "../../protocol/errors";
import type { ShownFinding } from "../../protocol/overview";
import { plainLabel } from "../plain-text";
import type { SavedResults } from "../results/saved-results";
import { FINDING_ID } from "../testing/test-tree";
import * as vscode from "../vscode";

/** A quick fix or a card names a finding by its folder, and the Testing view's menu passes the test. */
function folderIn(given: unknown): string | undefined {
  if (typeof given === "string") return given;
  const id = (given as Partial<vscode.TestItem> | undefined)?.id;
  return id?.startsWith(FINDING_ID) ? id.slice(FINDING_ID.length) : undefined;
}

/** The finding that a command was given, or else the only one that suits it, or the one that the user picks. */
export async function pickFinding(
  results: SavedResults,
  given: unknown,
  verb: string,
  suits: (finding: ShownFinding) => boolean = ({ state }) => state === "open",
): Promise<ShownFinding | undefined> {
  await results.refresh();
  const { findings } = results.overview;
  const dir = folderIn(given);
  if (dir !== undefined) {
    const named = findings.find((finding) => path.basename(finding.dir) === path.basename(dir));
    if (named) return named;
    throw new UserError(`${dir} holds no finding now. Fuzz the function or verify the module again.`);
  }
  const items = findings.filter(suits).map((finding) => ({
    label: plainLabel(`${finding.kind} at ${finding.place.file}:${finding.place.line}`),
    description: finding.state === "open" ? finding.verdict : finding.state,
    detail: plainLabel(finding.message),
    finding,
  }));
  if (items.length === 0) {
    const advice = findings.length === 0 ? " Fuzz a function or verify a module first." : "";
    throw new UserError(`There is no finding to ${verb}.${advice}`);
  }
  if (items.length === 1) return items[0]?.finding;
  const placeHolder = `Choose a finding to ${verb}`;
  return (await vscode.window.showQuickPick(items, { placeHolder, matchOnDetail: true }))?.finding;
}
