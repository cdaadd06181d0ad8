import type { Engine } from "../engine";
import { plainMessage } from "../plain-text";
import * as vscode from "../vscode";
import { waveformEditor } from "./waveform-editors";

const FIND = "Find an Extension";
const OPEN = "Open the File";

/** Opens a VCD file with a waveform extension, or else with a viewer on PATH, or else says what to install. */
export async function openWaveform(engine: Engine, file: string): Promise<void> {
  const app = await engine.app();
  const uri = vscode.Uri.file(await app.waveformPath(file));
  const viewType = waveformEditor(vscode.extensions.all.map(({ packageJSON }) => packageJSON));
  if (viewType) return vscode.commands.executeCommand("vscode.openWith", uri, viewType);

  const advice = await app.showWaveform(file);
  if (advice === undefined) return;
  const chosen = await vscode.window.showInformationMessage(plainMessage(advice), FIND, OPEN);
  if (chosen === FIND) await vscode.commands.executeCommand("workbench.extensions.search", "vcd waveform viewer");
  // In a remote window, an extension on the local side is not listed here. It still takes the file.
  if (chosen === OPEN) await vscode.commands.executeCommand("vscode.open", uri);
}
