import type { ShownFinding } from "../../protocol/overview";
import * as vscode from "../vscode";
import { canDebug, exhibitOf } from "./finding-files";
import { describeFinding, describeSurvivor } from "./result-wording";
import type { SavedResults } from "./saved-results";

const SOURCE = "Faultline";

/** The end of the folder's name. Its start is the kind, which the message has. */
function codeOf({ dir }: ShownFinding): string {
  return dir.replace(/.*[-/]/, "");
}

function diagnosticsByFile(results: SavedResults): Map<string, vscode.Diagnostic[]> {
  const { Error: Confirmed, Warning, Hint } = vscode.DiagnosticSeverity;
  const byFile = new Map<string, vscode.Diagnostic[]>();
  const add = (file: string, diagnostic: vscode.Diagnostic) =>
    byFile.set(file, [...(byFile.get(file) ?? []), Object.assign(diagnostic, { source: SOURCE })]);

  for (const finding of results.overview.findings) {
    const { state, place, verdict, reason, related } = finding;
    if (state !== "open") continue;
    const isConfirmed = verdict === "confirmed";
    const message = describeFinding(finding) + (!isConfirmed && reason ? `\n${reason}` : "");
    const diagnostic = new vscode.Diagnostic(
      results.locationOf(place).range,
      message,
      isConfirmed ? Confirmed : Warning,
    );
    diagnostic.code = codeOf(finding);
    diagnostic.relatedInformation = related.map(
      (each) => new vscode.DiagnosticRelatedInformation(results.locationOf(each), each.label),
    );
    add(place.file, diagnostic);
  }
  for (const survivor of results.overview.survivors) {
    const { range } = results.locationOf(survivor.place);
    add(survivor.place.file, new vscode.Diagnostic(range, describeSurvivor(survivor), Hint));
  }
  return byFile;
}

function quickFixes(
  finding: ShownFinding,
  diagnostic: vscode.Diagnostic,
  isOneOfSeveral: boolean,
): vscode.CodeAction[] {
  const exhibit = exhibitOf(finding);
  const offers = [
    ["Replay on today's code", "replayFinding"],
    ...(canDebug(finding) ? [["Debug", "debugFinding"]] : []),
    ...(exhibit ? [[exhibit === "input" ? "Show the input" : "Show the failing cycles", "showInput"]] : []),
    ["Fix with chat", "fixFinding"],
    ["Dismiss", "dismissFinding"],
  ];
  return offers.map(([offer, command]) => {
    const title = `Faultline: ${offer}${isOneOfSeveral ? ` (${codeOf(finding)})` : ""}`;
    const action = new vscode.CodeAction(title, vscode.CodeActionKind.QuickFix);
    action.diagnostics = [diagnostic];
    action.command = { title, command: `faultline.${command}`, arguments: [finding.dir] };
    return action;
  });
}

/** Findings as errors and warnings with their quick fixes, and surviving mutants as hints. */
export function registerProblems(results: SavedResults): vscode.Disposable {
  const collection = vscode.languages.createDiagnosticCollection("faultline");
  let shown = new Map<string, string>();

  function update(): void {
    const next = new Map<string, string>();
    for (const [file, diagnostics] of diagnosticsByFile(results)) {
      next.set(file, JSON.stringify(diagnostics));
      // VS Code moves a mark with unsaved edits, and setting it again would put it back.
      if (shown.get(file) !== next.get(file)) collection.set(results.uriOf(file), diagnostics);
    }
    for (const file of shown.keys()) if (!next.has(file)) collection.delete(results.uriOf(file));
    shown = next;
  }

  const provider: vscode.CodeActionProvider = {
    // Anywhere on the line, since a link to a finding leaves the cursor before the indentation.
    provideCodeActions({ uri }, { start, end }) {
      const here = (collection.get(uri) ?? []).flatMap((diagnostic) => {
        const { line } = diagnostic.range.start;
        if (line < start.line || line > end.line) return [];
        const finding = results.overview.findings.find((each) => codeOf(each) === diagnostic.code);
        return finding ? { finding, diagnostic } : [];
      });
      return here.flatMap(({ finding, diagnostic }) => quickFixes(finding, diagnostic, here.length > 1));
    },
  };
  return vscode.Disposable.from(
    collection,
    results.changed.listen(update),
    vscode.languages.registerCodeActionsProvider({ scheme: "file" }, provider, {
      providedCodeActionKinds: [vscode.CodeActionKind.QuickFix],
    }),
  );
}
