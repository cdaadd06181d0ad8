import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import path from "node:path";
import { heading, ROOT, run } from "./commands.mjs";
import { isOlder } from "./dependencies.mjs";

// On macOS, `code` is on PATH only after the user has asked for it.
const EDITORS = [
  "code",
  "/Applications/Visual Studio Code.app/Contents/Resources/app/bin/code",
  "code-insiders",
  "codium",
];

/**
 * Opens a folder in desktop VS Code with Faultline loaded from this repository.
 * Returns false if there is no VS Code that can.
 * @param {string} folder
 */
export async function openInDesktopEditor(folder) {
  if (!hasDesktop()) return false;
  // A terminal inside a remote window has a `code` that cannot load an extension from a folder.
  if (process.env.VSCODE_IPC_HOOK_CLI && !process.env.WSL_DISTRO_NAME) return false;

  const manifest = JSON.parse(readFileSync(path.join(ROOT, "package.json"), "utf8"));
  const oldest = manifest.engines.vscode.replace("^", "");
  for (const editor of EDITORS) {
    const answer = spawnSync(editor, ["--version"], { encoding: "utf8", timeout: 120_000 });
    const version = /^\d+\.\d+\.\d+/m.exec(answer.stdout ?? "")?.[0];
    if (answer.status !== 0 || !version) continue;
    if (isOlder(version, oldest)) {
      console.log(`${editor} is version ${version}, and Faultline needs ${oldest} or later.`);
      continue;
    }
    heading(`Opening the examples in ${editor}`);
    const development = `--extensionDevelopmentPath=${path.resolve(ROOT)}`;
    if (await run(editor, ["--new-window", "--disable-workspace-trust", development, folder])) return true;
  }
  return false;
}

/** Whether a window opened from here would be on the user's screen. */
export function hasDesktop() {
  const { DISPLAY, WAYLAND_DISPLAY, WSL_DISTRO_NAME, SSH_CONNECTION } = process.env;
  if (process.platform === "darwin") return !SSH_CONNECTION;
  return Boolean(DISPLAY || WAYLAND_DISPLAY || WSL_DISTRO_NAME);
}
