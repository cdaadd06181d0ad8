// The editor and the browser that `npm start` and the editor tests run in.
import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { rename, writeFile } from "node:fs/promises";
import path from "node:path";
import { ensureEnvironment, install, loadToolchain } from "./toolchain.mjs";

const CODE_SERVER = {
  name: "code-server",
  contents: "code-server (VS Code in a browser)",
  packages: ["code-server>=4.101,<5"],
  programs: ["code-server", "node"],
};

// The package's own launcher splits arguments at spaces, takes any `node` on PATH, and does not
// pass signals on.
const LAUNCHER = `#!/bin/sh
bin=$(dirname "$0")
exec "$bin/node" "$bin/../share/code-server/out/node/entry.js" "$@"
`;

const BROWSER_PROGRAMS = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
const MACOS_BROWSERS = [
  "/Applications/Chromium.app/Contents/MacOS/Chromium",
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
];

/** The path of code-server, installed from conda-forge into the user's cache on first use. */
export async function ensureCodeServer() {
  const launcher = path.join(await ensureEnvironment(CODE_SERVER), "code-server-launcher");
  const draft = `${launcher}.${randomUUID()}`;
  await writeFile(draft, LAUNCHER, { mode: 0o755 });
  await rename(draft, launcher);
  return launcher;
}

/** The path of Chromium or Chrome. With neither, Chromium comes from the package manager. */
export async function ensureBrowser() {
  const present = await findBrowser();
  if (present) return present;
  await install({ packages: [{ name: "chromium" }] });
  const installed = await findBrowser();
  if (installed) return installed;
  throw new Error("The editor tests need a browser. Install Chromium or Chrome, and put it on PATH.");
}

async function findBrowser() {
  const { findProgram, thisMachine } = await loadToolchain();
  const onPath = BROWSER_PROGRAMS.flatMap((name) => findProgram(name, thisMachine()) ?? []);
  // Ubuntu's chromium-browser may be a stub that only says to install a snap.
  return [...onPath, ...MACOS_BROWSERS].find(
    (file) => spawnSync(file, ["--version"], { timeout: 60_000 }).status === 0,
  );
}
