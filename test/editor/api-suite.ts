// Runs inside the extension host. `run` is the entry point that @vscode/test-electron calls.
import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import * as vscode from "vscode";
import type { FuzzResult } from "../../src/protocol/results";

function extension(): vscode.Extension<unknown> {
  const found = vscode.extensions.getExtension("faultline.faultline");
  assert.ok(found, "faultline.faultline is not loaded");
  return found;
}

function inWorkspace(file: string): string {
  return path.join(vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? "", file);
}

function engineIsLoaded(): boolean {
  const engine = path.join(extension().extensionPath, "dist", "engine.js");
  return engine in createRequire(engine).cache;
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
