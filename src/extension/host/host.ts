import { existsSync } from "node:fs";
import path from "node:path";
import type { Host } from "../../protocol/host";
import * as vscode from "../vscode";
import { askForApproval } from "./approvals";
import { callHierarchy } from "./call-hierarchy";
import { diagnostics } from "./diagnostics";
import { editorModel } from "./editor-models";
import { chosenKey, modelChoice } from "./model-settings";

/** Where VS Code keeps its ripgrep. That is no promised API, so it may be in none of these places. */
function editorRipgrep(): string | undefined {
  const program = process.platform === "win32" ? "rg.exe" : "rg";
  return ["node_modules", "node_modules.asar.unpacked"]
    .map((modules) => path.join(vscode.env.appRoot, modules, "@vscode/ripgrep/bin", program))
    .find((file) => existsSync(file));
}

function unsavedBuffers(): Map<string, string> {
  const unsaved = vscode.workspace.textDocuments.filter(({ isDirty, uri }) => isDirty && uri.scheme === "file");
  return new Map(unsaved.map((document) => [document.uri.fsPath, document.getText()]));
}

/** VS Code, as the engine sees it. */
export function createHost(context: vscode.ExtensionContext): Host {
  return {
    get roots() {
      // With no folder open, Select Model and Check Toolchain still need an engine, and it needs a root.
      return vscode.workspace.workspaceFolders?.map(({ uri }) => uri.fsPath) ?? [context.asAbsolutePath("examples")];
    },
    get ripgrepPath() {
      return editorRipgrep();
    },
    trusted: () => vscode.workspace.isTrusted,
    settings: () => ({ ...vscode.workspace.getConfiguration().get<object>("faultline"), ...modelChoice() }),
    apiKey: (provider) => chosenKey(context.secrets, provider),
    approve: askForApproval,
    unsavedBuffers,
    diagnostics,
    callHierarchy,
    editorModel,
  };
}
