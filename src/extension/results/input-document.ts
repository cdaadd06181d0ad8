import { UserError } from "../../protocol/errors";
import type { ShownFinding } from "../../protocol/overview";
import * as vscode from "../vscode";
import { exhibitOf } from "./finding-files";
import { hexDump } from "./hex-dump";
import type { SavedResults } from "./saved-results";

const SCHEME = "faultline-input";

/** Serves a finding's input as text, since the editor opens no binary file. */
export function registerInputDocuments(results: SavedResults): vscode.Disposable {
  return vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    provideTextDocumentContent: async (uri) =>
      hexDump(await vscode.workspace.fs.readFile(results.uriOf(new URLSearchParams(uri.query).get("file") ?? ""))),
  });
}

export async function showInput(results: SavedResults, finding: ShownFinding): Promise<void> {
  const { dir, kind, at } = finding;
  const name = exhibitOf(finding);
  if (!name) throw new UserError(`${dir} no longer holds its input. Restore it, or find the bug again.`);
  const file = `${dir}/${name}`;
  // The time is in the address because VS Code keeps a document's text, and a new run may have replaced the input.
  const query = String(new URLSearchParams({ file, at: String(at) }));
  const uri =
    name === "input" ? vscode.Uri.from({ scheme: SCHEME, path: `/Input of the ${kind}`, query }) : results.uriOf(file);
  await vscode.window.showTextDocument(uri);
}
