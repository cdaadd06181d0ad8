import type { Diagnostic } from "../../protocol/host";
import * as vscode from "../vscode";

/** The errors and warnings of the Problems view. */
export async function diagnostics(): Promise<Diagnostic[]> {
  return vscode.languages
    .getDiagnostics()
    .filter(([uri]) => uri.scheme === "file")
    .flatMap(([uri, problems]) =>
      problems
        .filter(({ severity }) => severity <= vscode.DiagnosticSeverity.Warning)
        .map(({ range, severity, message, source }) => ({
          file: uri.fsPath,
          line: range.start.line + 1,
          severity: severity === vscode.DiagnosticSeverity.Error ? "error" : "warning",
          message,
          source,
        })),
    );
}
