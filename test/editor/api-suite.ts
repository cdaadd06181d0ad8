// Runs inside the extension host. `run` is the entry point that @vscode/test-electron calls.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import * as vscode from "vscode";
import { openLocation } from "../../src/extension/chat/open-location";
import { askForApproval } from "../../src/extension/host/approvals";
import { callHierarchy } from "../../src/extension/host/call-hierarchy";
import type { FuzzResult } from "../../src/protocol/results";

function extension(): vscode.Extension<unknown> {
  const found = vscode.extensions.getExtension("faultline.faultline");
  assert.ok(found, "faultline.faultline is not loaded");
  return found;
}

function inWorkspace(file: string): string {
  return path.join(vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? "", file);
}

/** The engine has a thread of its own. So has VS Code's loader of modules. */
function engineIsLoaded(): boolean {
  const { workers } = process.report.getReport() as { workers: { header: { event: string } }[] };
  return workers.some(({ header }) => header.event.includes("Faultline engine"));
}

const CHECKS: Record<string, () => Promise<void>> = {
  async "activates without loading the engine"() {
    await extension().activate();
    assert.equal(engineIsLoaded(), false);
  },

  async "registers every command and view that it declares"() {
    const registered = await vscode.commands.getCommands(true);
    const declared: { command: string }[] = extension().packageJSON.contributes.commands;
    const expected = [...declared.map(({ command }) => command), "faultline.chat.focus", "faultline.tasks.focus"];
    const missing = expected.filter((command) => !registered.includes(command));
    assert.deepEqual(missing, []);
  },

  async "takes a repository's fuzzing settings, but not its model, server or sandbox"() {
    const settings = vscode.workspace.getConfiguration("faultline");
    const values = ["fuzz.time", "model", "baseUrl", "sandbox"].map((name) => settings.get(name));
    assert.deepEqual(values, [2, "", "", true]);
  },

  async "keeps corpora out of Search and Go to File, beside what VS Code leaves out"() {
    const patterns = Object.keys(vscode.workspace.getConfiguration("search").get("exclude", {}));
    assert.match(patterns.join(" "), /^(?=.*node_modules)(?=.*\.faultline.*corpus)/);
  },

  async "opens a file that is named without its folder, and says when there is none"() {
    await openLocation("token_bucket.sv", 7);
    const editor = vscode.window.activeTextEditor;
    assert.equal(editor?.document.uri.fsPath, inWorkspace("token-bucket/token_bucket.sv"));
    assert.equal(editor.selection.active.line, 6);
    await assert.rejects(openLocation("no_such_file.c", 1), /is not in this workspace/);
  },

  async "opens a file whose absolute path was cut at the space in the workspace's name"() {
    const file = inWorkspace("sensor-log/varint.h");
    await openLocation(file.slice(file.lastIndexOf(" ") + 1));
    assert.equal(vscode.window.activeTextEditor?.document.uri.fsPath, file);
  },

  async "takes calls from a language server where one answers"() {
    const symbol = { name: "extend_label", file: inWorkspace("sensor-log/sensor_log.c"), line: 23 };
    assert.equal(await callHierarchy(symbol, "callers"), undefined);

    const item = (name: string, range: vscode.Range) =>
      new vscode.CallHierarchyItem(vscode.SymbolKind.Function, name, "", vscode.Uri.file(symbol.file), range, range);
    const provider = vscode.languages.registerCallHierarchyProvider("c", {
      prepareCallHierarchy(document, position) {
        const word = document.getWordRangeAtPosition(position);
        return word && item(document.getText(word), word);
      },
      provideCallHierarchyIncomingCalls: ({ name, range }) => [
        { from: item(`caller of ${name}`, new vscode.Range(43, 0, 43, 1)), fromRanges: [range] },
      ],
      provideCallHierarchyOutgoingCalls: () => [],
    });
    assert.deepEqual(await callHierarchy(symbol, "callers"), [{ ...symbol, name: "caller of extend_label", line: 44 }]);
    provider.dispose();
  },

  async "stops waiting for a review when the run is stopped"() {
    const controller = new AbortController();
    const answer = askForApproval({ kind: "review", title: "Plan", detail: "Is it whole?" }, controller.signal);
    controller.abort(new Error("Stopped."));
    await assert.rejects(answer, /Stopped/);
  },

  async "saves the file, then fuzzes the function under the cursor"() {
    const file = inWorkspace("sensor-log/varint.c");
    const editor = await vscode.window.showTextDocument(vscode.Uri.file(file));
    const added = "\nint last_byte(const uint8_t *data, size_t size) {\n  return size ? data[size] : 0;\n}\n";
    const { lineCount } = editor.document;
    await editor.edit((edit) => edit.insert(new vscode.Position(lineCount, 0), added));
    editor.selection = new vscode.Selection(lineCount + 1, 2, lineCount + 1, 2);

    const result = await vscode.commands.executeCommand<FuzzResult>("faultline.fuzzFunction");
    assert.match(readFileSync(file, "utf8"), /last_byte/);
    assert.equal(result.model, "none");
    assert.match(readFileSync(inWorkspace(result.harness ?? ""), "utf8"), /last_byte\(/);
    assert.equal(result.outcome, "bug");
    assert.deepEqual([result.findings[0]?.file, result.findings[0]?.line], ["sensor-log/varint.c", lineCount + 2]);
    assert.ok(existsSync(inWorkspace(result.findings[0]?.dir ?? "missing")));
    assert.equal(engineIsLoaded(), true);
  },
};

/** Rejects if any check fails, which makes VS Code exit with an error. */
export async function run(): Promise<void> {
  const failures: string[] = [];
  for (const [name, check] of Object.entries(CHECKS)) {
    await check().catch((error: Error) => failures.push(`${name}: ${error.stack}`));
  }
  if (failures.length > 0) throw new Error(failures.join("\n\n"));
}
