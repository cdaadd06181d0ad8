import path from "node:path";
import { UserError } from "../../protocol/errors";
import { plainLabel } from "../plain-text";
import * as vscode from "../vscode";

const MAX_CANDIDATES = 50;

/** Models often leave out a file's folders, so a path that is not there is looked for by its end. */
async function searchFor(file: string): Promise<vscode.Uri | undefined> {
  const pattern = `**/${file.replaceAll("\\", "/").replace(/[[\]{}*?]/g, "[$&]")}`;
  const found = await vscode.workspace.findFiles(pattern, undefined, MAX_CANDIDATES);
  if (found.length === 0) throw new UserError(`${file} is not in this workspace. It may have been moved or deleted.`);
  if (found.length === 1) return found[0];
  const items = found.map((uri) => ({ label: plainLabel(vscode.workspace.asRelativePath(uri)), uri }));
  return (await vscode.window.showQuickPick(items, { placeHolder: `Which ${file}?` }))?.uri;
}

async function openAtLine(uri: vscode.Uri, line: number): Promise<void> {
  const start = new vscode.Position(line - 1, 0);
  // Unlike showTextDocument, this command also opens a file that is not text, such as a crashing input.
  await vscode.commands.executeCommand("vscode.open", uri, { selection: new vscode.Range(start, start) });
}

/** A link in a report starts after a space, so it may be the rest of an absolute path whose `root` has one. */
function placesOf(file: string, root: string): string[] {
  const rejoined = [...root.matchAll(/ /g)].map(({ index }) => root.slice(0, index + 1) + file);
  return [path.resolve(root, file), ...rejoined.filter((place) => place.startsWith(root + path.sep))];
}

/** Opens a file at a line, or shows a folder in the Explorer. A relative path starts at any workspace folder. */
export async function openLocation(file: string, line = 1): Promise<void> {
  for (const place of (vscode.workspace.workspaceFolders ?? []).flatMap(({ uri }) => placesOf(file, uri.fsPath))) {
    const uri = vscode.Uri.file(place);
    const stat = await vscode.workspace.fs.stat(uri).then(undefined, () => undefined);
    if (!stat) continue;
    if (stat.type & vscode.FileType.Directory) await vscode.commands.executeCommand("revealInExplorer", uri);
    else await openAtLine(uri, line);
    return;
  }
  const uri = await searchFor(file);
  if (uri) await openAtLine(uri, line);
}
