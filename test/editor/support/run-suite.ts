import { existsSync } from "node:fs";
import path from "node:path";
import { runTests } from "@vscode/test-electron";
import type { CodeServer } from "./code-server";

const DESKTOP_BUILDS = [
  "/usr/share/code/code",
  "/Applications/Visual Studio Code.app/Contents/MacOS/Code",
  "/Applications/Visual Studio Code.app/Contents/MacOS/Electron",
];

function desktopBuild(): string | undefined {
  const hasScreen = process.platform === "darwin" || process.env.DISPLAY || process.env.WAYLAND_DISPLAY;
  return process.env.FAULTLINE_VSCODE || (hasScreen ? DESKTOP_BUILDS.find((file) => existsSync(file)) : undefined);
}

async function runOnDesktop(program: string, server: CodeServer, suite: string, workspace: string): Promise<void> {
  const profile = (name: string) => path.join(server.folder, "desktop", name);
  await runTests({
    vscodeExecutablePath: program,
    extensionDevelopmentPath: server.extensionPath,
    extensionTestsPath: suite,
    extensionTestsEnv: { FAULTLINE_HOME: profile("home"), FAULTLINE_MODEL: "" },
    launchArgs: [workspace, `--user-data-dir=${profile("data")}`, `--extensions-dir=${profile("extensions")}`],
  });
}

/** VS Code in a browser takes the same two paths in its address, and calls a function where the desktop exits. */
async function runInBrowser(server: CodeServer, suite: string, workspace: string): Promise<void> {
  const page = await server.newPage();
  const log: string[] = [];
  page.on("console", (message) => log.push(message.text()));
  let exit!: (code: number) => void;
  const exited = new Promise<number>((resolve) => (exit = resolve));
  await page.exposeFunction("codeAutomationExit", exit);

  const remote = (file: string) => `vscode-remote://${server.url.host}${file}`;
  const payload = JSON.stringify([
    ["extensionDevelopmentPath", remote(server.extensionPath)],
    ["extensionTestsPath", remote(suite)],
  ]);
  await page.goto(`${server.url}?folder=${encodeURIComponent(workspace)}&payload=${encodeURIComponent(payload)}`);
  const code = await exited;
  await page.close();
  if (code !== 0) throw new Error(`Test run failed with code ${code}\n${log.join("\n")}`);
}

/** Runs a suite in desktop VS Code if there is one, and else in code-server. Rejects if the suite does. */
export function runSuite(server: CodeServer, suite: string, workspace: string): Promise<void> {
  const desktop = desktopBuild();
  return desktop ? runOnDesktop(desktop, server, suite, workspace) : runInBrowser(server, suite, workspace);
}
