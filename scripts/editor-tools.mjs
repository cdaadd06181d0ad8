// The editor and the browser that `npm start` and the editor tests run in.
import { spawnSync } from "node:child_process";
import path from "node:path";
import { ensureEnvironment, install, loadToolchain } from "./toolchain.mjs";

const CODE_SERVER = {
  name: "code-server",
  contents: "code-server (VS Code in a browser)",
  packages: ["code-server>=4.101,<5"],
  programs: ["code-server"],
};

const BROWSER_PROGRAMS = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"];
const MACOS_BROWSERS = [
  "/Applications/Chromium.app/Contents/MacOS/Chromium",
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
];

/** The path of code-server, installed from conda-forge into the user's cache on first use. */
export async function ensureCodeServer() {
  return path.join(await ensureEnvironment(CODE_SERVER), "code-server");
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
