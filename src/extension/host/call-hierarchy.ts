import { setTimeout as sleep } from "node:timers/promises";
import type { CodeLocation } from "../../protocol/host";
import * as vscode from "../vscode";

/** A language server that is still indexing may take minutes, and the engine has its own answer. */
const PATIENCE_MS = 5000;

type Direction = "callers" | "callees";

/** Language servers answer only for a position on the name itself. */
function positionOfName(document: vscode.TextDocument, { name, line }: CodeLocation): vscode.Position | undefined {
  const bareName = name.split(/::|\./).at(-1);
  const words = [...document.lineAt(line - 1).text.matchAll(/[\p{L}\p{N}_$]+/gu)];
  const found = words.find(([word]) => word === bareName);
  return found && new vscode.Position(line - 1, found.index);
}

async function askLanguageServer(symbol: CodeLocation, direction: Direction): Promise<CodeLocation[] | undefined> {
  const { executeCommand } = vscode.commands;
  const document = await vscode.workspace.openTextDocument(symbol.file);
  const position = positionOfName(document, symbol);
  if (!position) return undefined;
  const [item] = await executeCommand<vscode.CallHierarchyItem[]>(
    "vscode.prepareCallHierarchy",
    document.uri,
    position,
  );
  if (!item) return undefined;

  const calls = await executeCommand<(vscode.CallHierarchyIncomingCall | vscode.CallHierarchyOutgoingCall)[]>(
    direction === "callers" ? "vscode.provideIncomingCalls" : "vscode.provideOutgoingCalls",
    item,
  );
  return calls
    .map((call) => ("from" in call ? call.from : call.to))
    .filter(({ uri }) => uri.scheme === "file")
    .map(({ name, uri, selectionRange }) => ({ name, file: uri.fsPath, line: selectionRange.start.line + 1 }));
}

/** A definition's callers or callees, or undefined where no language server answers in time. */
export function callHierarchy(symbol: CodeLocation, direction: Direction): Promise<CodeLocation[] | undefined> {
  const answer = askLanguageServer(symbol, direction).catch(() => undefined);
  return Promise.race([answer, sleep(PATIENCE_MS, undefined, { ref: false })]);
}
