import { debugCommand } from "../../app/debug-command";
import type { DebugLaunch, ShownFinding } from "../../protocol/overview";
import * as vscode from "../vscode";
import { DEBUGGERS, debugConfiguration } from "./debug-configuration";

const RUN = "Run in Terminal";
const COPY = "Copy Command";

function installedDebugger() {
  const types = vscode.extensions.all.flatMap(({ packageJSON }) => packageJSON.contributes?.debuggers ?? []);
  return DEBUGGERS.find((wanted) => types.some(({ type }: { type: unknown }) => type === wanted));
}

async function offerCommand(launch: DebugLaunch): Promise<void> {
  const command = debugCommand(launch);
  const chosen = await vscode.window.showInformationMessage(
    "No C++ debugger extension is installed (C/C++, CodeLLDB or LLDB DAP). The finding is built, and a command opens it in a debugger in the terminal.",
    RUN,
    COPY,
  );
  if (chosen === COPY) await vscode.env.clipboard.writeText(command);
  // Through sh, since the user's own shell may quote in another way. It stays open to show a missing debugger.
  const shellArgs = ["-c", `${command}; printf 'Press Enter to close. '; read -r _`];
  if (chosen === RUN) vscode.window.createTerminal({ name: "Debug a finding", shellPath: "/bin/sh", shellArgs }).show();
}

/** Runs a finding's input under the installed C++ debugger, or else offers the command that does. */
export async function startDebugger({ kind }: ShownFinding, launch: DebugLaunch): Promise<void> {
  const type = installedDebugger();
  if (!type) return void offerCommand(launch);
  const { breakAt } = launch;
  if (breakAt) {
    const place = new vscode.Location(vscode.Uri.file(breakAt.file), new vscode.Position(breakAt.line - 1, 0));
    vscode.debug.addBreakpoints([new vscode.SourceBreakpoint(place)]);
  }
  await vscode.debug.startDebugging(
    vscode.workspace.workspaceFolders?.[0],
    debugConfiguration(type, `Faultline: ${kind}`, launch),
  );
}
