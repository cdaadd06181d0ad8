import path from "node:path";
import { UserError } from "../../protocol/errors";
import type { GradeRequest } from "../../protocol/grade";
import * as vscode from "../vscode";

const MAKEFILES = ["GNUmakefile", "makefile", "Makefile"];
const RTL_FILES = "**/*.{v,sv,f}";
const MAX_FILES_LISTED = 5000;

/** What to grade for a file of tests or a Makefile: the one clicked, or else the one that is open. */
export async function pickGradeRequest(clicked: vscode.Uri | undefined): Promise<GradeRequest | undefined> {
  const uri = clicked ?? vscode.window.activeTextEditor?.document.uri;
  const name = path.basename(uri?.fsPath ?? "");
  if (uri && MAKEFILES.includes(name)) return { source: uri.fsPath };
  if (!uri || !name.endsWith(".py")) throw new UserError("Open a file of cocotb tests, or their Makefile, first.");

  const tests = [uri.fsPath];
  for (const makefile of MAKEFILES) {
    if (/\bcocotb\b/i.test(await textOf(vscode.Uri.joinPath(uri, "..", makefile)))) return { tests };
  }
  const source = await pickSource(uri);
  return source && { source: source.fsPath, tests };
}

async function textOf(uri: vscode.Uri): Promise<string> {
  return vscode.workspace.fs.readFile(uri).then(
    (bytes) => new TextDecoder().decode(bytes),
    () => "",
  );
}

/** With no Makefile to say what is tested, the user does. Files that the tests name come first. */
async function pickSource(tests: vscode.Uri): Promise<vscode.Uri | undefined> {
  const files = await vscode.workspace.findFiles(RTL_FILES, "**/{.faultline,node_modules}/**", MAX_FILES_LISTED);
  if (files.length === 0) throw new UserError("This workspace has no Verilog file for these tests to run on.");
  if (files.length === 1) return files[0];
  const mentions = `${vscode.workspace.asRelativePath(tests)}\n${await textOf(tests)}`;
  const items = files
    .map((uri) => ({ label: vscode.workspace.asRelativePath(uri), uri }))
    .map((item) => ({ ...item, isNamed: mentions.includes(path.parse(item.label).name) }))
    .sort((a, b) => Number(b.isNamed) - Number(a.isNamed) || a.label.localeCompare(b.label));
  return (await vscode.window.showQuickPick(items, { placeHolder: "Which design do these tests run on?" }))?.uri;
}
