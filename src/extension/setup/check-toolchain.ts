import { homedir } from "node:os";
import type { ToolchainReport } from "../../protocol/toolchain";
import type { Engine } from "../engine";
import * as vscode from "../vscode";
import { tick } from "./walkthrough";

const INSTALL = "Install";

function check(engine: Engine): Thenable<ToolchainReport> {
  const options = { location: vscode.ProgressLocation.Notification, title: "Checking the toolchain" };
  return vscode.window.withProgress(options, () => engine.checkToolchain());
}

function describeChecks({ checks }: ToolchainReport): string[] {
  return checks.map(({ ok, title, detail }) => `${ok ? "✓" : "✗"} ${title}\n${detail}`);
}

function describePlan({ plan }: ToolchainReport): string[] {
  const steps = plan.map(({ purpose, command }) => `${purpose}:\n${command}`);
  const password = plan.some((step) => step.needsTerminal) ? " It will ask for your password." : "";
  return [`Install does the following in a terminal.${password}`, ...steps];
}

/** The command line installs, in a terminal, where sudo can ask for a password and the user can watch or stop it. */
async function installInTerminal(cliPath: string): Promise<void> {
  // On the desktop, the extension host's own program is Electron, which this variable makes into Node.
  const program = new vscode.ProcessExecution(process.execPath, [cliPath, "doctor", "--install"], {
    // The default is the workspace's folder, and the task never starts in a window that has none.
    cwd: homedir(),
    env: { ELECTRON_RUN_AS_NODE: "1" },
  });
  const task = new vscode.Task(
    { type: "process" },
    vscode.TaskScope.Workspace,
    "Install tools",
    "Faultline",
    program,
    [],
  );
  task.presentationOptions = { focus: true, clear: true };
  const execution = await vscode.tasks.executeTask(task);
  await new Promise<void>((resolve) => {
    const listener = vscode.tasks.onDidEndTask((ended) => {
      if (ended.execution !== execution) return;
      listener.dispose();
      resolve();
    });
  });
}

/** Shows which tools work, and installs the missing ones if the user agrees to the commands that it would run. */
export async function checkToolchain(engine: Engine, cliPath: string): Promise<void> {
  const report = await check(engine);
  if (report.ok) void tick("tools");
  if (report.ok && report.plan.length === 0) {
    const detail = describeChecks(report).join("\n\n");
    void vscode.window.showInformationMessage("Faultline has all the tools it needs.", { modal: true, detail });
    return;
  }
  const installable = report.plan.length > 0;
  const detail = [...describeChecks(report), ...(installable ? describePlan(report) : [])].join("\n\n");
  const buttons = installable ? [INSTALL] : [];
  const chosen = await vscode.window.showWarningMessage("Some tools are missing.", { modal: true, detail }, ...buttons);
  if (chosen !== INSTALL) return;
  await installInTerminal(cliPath);
  await checkToolchain(engine, cliPath);
}
