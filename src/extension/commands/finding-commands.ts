import { fixCommand } from "../../protocol/slash-commands";
import { plainMessage } from "../plain-text";
import { reportError } from "../report-error";
import { startDebugger } from "../results/debug-finding";
import { canDebug } from "../results/finding-files";
import { showInput } from "../results/input-document";
import * as vscode from "../vscode";
import { prepareToRun } from "../workspace-guards";
import type { Command, Services } from "./command";
import { pickFinding } from "./pick-finding";

async function setDismissed({ engine, results }: Services, dir: string, dismissed: boolean): Promise<void> {
  await (await engine.app()).dismissFinding(dir, dismissed);
  await results.refresh();
}

/** Each takes a finding's folder, or asks for a finding. */
export const FINDING_COMMANDS: Record<string, Command> = {
  async fixFinding({ results, chat }, given) {
    const finding = await pickFinding(results, given, "fix");
    if (!finding) return;
    await chat.reveal();
    chat.send({ text: fixCommand(finding.dir) });
  },

  async replayFinding({ engine, conversation, results }, given) {
    await prepareToRun();
    const finding = await pickFinding(results, given, "replay", ({ state }) => state === "open" || state === "fixed");
    if (!finding) return undefined;
    const report = await (await engine.app()).replay(finding.dir, { sessionId: conversation.idleId, byRule: true });
    await results.refresh();
    const message = plainMessage(report.message);
    if (report.status === "fixed") void vscode.window.showInformationMessage(message);
    else void vscode.window.showWarningMessage(message);
    return report;
  },

  async debugFinding({ engine, conversation, results }, given) {
    await prepareToRun();
    const finding = await pickFinding(results, given, "debug", (each) => each.state === "open" && canDebug(each));
    if (!finding) return;
    const launch = await (await engine.app()).debugFinding(finding.dir, { sessionId: conversation.idleId });
    await startDebugger(finding, {
      ...launch,
      breakAt: launch.breakAt && { ...launch.breakAt, line: finding.place.line },
    });
  },

  async showInput({ results }, given) {
    const finding = await pickFinding(results, given, "show");
    if (finding) await showInput(results, finding);
  },

  async dismissFinding(services, given) {
    const finding = await pickFinding(services.results, given, "dismiss");
    if (!finding) return;
    await setDismissed(services, finding.dir, true);
    const text = `Dismissed the ${finding.kind}. Its files stay in ${finding.dir}.`;
    void vscode.window
      .showInformationMessage(plainMessage(text), "Undo")
      .then((undo) => undo && setDismissed(services, finding.dir, false).catch(reportError));
  },

  async restoreFinding(services, given) {
    const finding = await pickFinding(services.results, given, "restore", ({ state }) => state === "dismissed");
    if (finding) await setDismissed(services, finding.dir, false);
  },
};
