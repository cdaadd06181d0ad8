// code-server with Faultline installed, for a machine with no desktop VS Code.
import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { createInterface } from "node:readline";
import { heading, ROOT, run, STOP_SIGNALS } from "./commands.mjs";
import { hasDesktop } from "./desktop-editor.mjs";
import { ensureCodeServer } from "./editor-tools.mjs";

/** Settings and keys entered in the editor are kept here, apart from any code-server of the user's. */
const PROFILE = path.join(ROOT, ".cache", "code-server");

const FIRST_SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "git.openRepositoryInParentFolders": "never",
  "telemetry.telemetryLevel": "off",
};

/** These would override the password, or hand the folder to the editor that this terminal is in. */
const INTERFERING_VARIABLES = ["PASSWORD", "HASHED_PASSWORD", "VSCODE_IPC_HOOK_CLI", "CODE_SERVER_PARENT_PID"];

/**
 * Serves a folder on loopback until Ctrl-C. The editor has a terminal, and every user of the
 * machine can reach loopback, so it asks for a password.
 * @param {string} folder
 */
export async function openInBrowserEditor(folder) {
  heading("Preparing code-server");
  for (const name of INTERFERING_VARIABLES) delete process.env[name];
  const codeServer = await ensureCodeServer();
  await createProfile();

  const stopping = new AbortController();
  for (const signal of STOP_SIGNALS) process.on(signal, () => stopping.abort());

  // Private to this user and this start, so that a second start does not disturb the first.
  const session = await mkdtemp(path.join(PROFILE, "session-"));
  try {
    const password = randomBytes(12).toString("hex");
    const config = path.join(session, "config.yaml");
    await writeFile(config, `auth: password\npassword: "${password}"\n`);
    const profile = [
      `--config=${config}`,
      `--user-data-dir=${PROFILE}`,
      `--extensions-dir=${path.join(session, "extensions")}`,
    ];

    const vsix = path.join(session, "faultline.vsix");
    const installed =
      (await run(process.execPath, ["scripts/package.mjs", vsix])) &&
      (await run(codeServer, [...profile, "--log=warn", `--install-extension=${vsix}`]));
    if (stopping.signal.aborted) return;
    if (!installed) throw new Error("Faultline could not be installed in code-server.");

    await serve(codeServer, [...profile, folder], stopping.signal, async (url) => {
      heading("Faultline is ready");
      console.log(`Open ${url}\nPassword: ${password}\nPress Ctrl-C to stop.`);
      if (hasDesktop()) await signInWithBrowser(url, password, session);
    });
  } finally {
    await rm(session, { recursive: true, force: true, maxRetries: 3 });
  }
}

async function createProfile() {
  const settings = path.join(PROFILE, "User", "settings.json");
  await mkdir(path.dirname(PROFILE), { recursive: true });
  await mkdir(path.dirname(settings), { recursive: true, mode: 0o700 });
  if (!existsSync(settings)) await writeFile(settings, JSON.stringify(FIRST_SETTINGS, null, 2));
}

/**
 * Runs code-server until the signal is aborted. Its log is shown only if it stops by itself.
 * @param {string} codeServer
 * @param {string[]} args
 * @param {AbortSignal} signal
 * @param {(url: string) => void} onListening
 */
async function serve(codeServer, args, signal, onListening) {
  const options = [
    `--bind-addr=127.0.0.1:${process.env.PORT || 0}`,
    "--log=info",
    "--ignore-last-opened",
    "--disable-workspace-trust",
    "--disable-telemetry",
    "--disable-update-check",
    "--disable-proxy",
  ];
  const server = spawn(codeServer, [...options, ...args], { stdio: ["ignore", "pipe", "pipe"] });
  signal.addEventListener("abort", () => server.kill());

  /** @type {string[]} */
  let recentLog = [];
  for (const input of [server.stdout, server.stderr]) {
    createInterface({ input }).on("line", (line) => {
      recentLog = [...recentLog.slice(-19), line];
      const url = /HTTP server listening on (\S+)/.exec(line)?.[1];
      if (url) onListening(url);
    });
  }

  const [exitCode] = await once(server, "exit");
  // A process that outlives the server must not keep this one waiting on the pipes.
  server.stdout.destroy();
  server.stderr.destroy();
  if (!signal.aborted && exitCode !== 0) {
    throw new Error(`code-server stopped:\n${recentLog.join("\n")}`);
  }
}

/**
 * Opens the user's browser on a private file that submits the password. In a URL, other users
 * could read it from the browser's command line.
 * @param {string} url
 * @param {string} password
 * @param {string} session
 */
async function signInWithBrowser(url, password, session) {
  const page = path.join(session, "sign-in.html");
  await writeFile(
    page,
    `<!doctype html><title>Faultline</title>
<form method="post" action="${url}login"><input type="hidden" name="password" value="${password}"></form>
<script>document.forms[0].submit()</script>`,
  );
  const opener = process.platform === "darwin" ? "open" : "xdg-open";
  spawn(opener, [page], { stdio: "ignore", detached: true })
    .on("error", () => console.log("No browser could be opened, so open the address yourself."))
    .unref();
}
