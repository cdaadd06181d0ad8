import { spawn } from "node:child_process";
import { once } from "node:events";
import { cp, mkdir, mkdtemp, readdir, realpath, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { chromium, type Page } from "playwright-core";
import { ensureBrowser, ensureCodeServer } from "../../../scripts/editor-tools.mjs";
import { assetPath } from "../../../src/workspace/locations";
import { installFaultline, installFixture, profileFlags } from "./installed";

export const ROOT = assetPath();

/** Long, because the machine may be busy. No test waits it out when all is well. */
export const PATIENCE_MS = 70_000;
/** For the end of a whole run, whose first build of a simulator's runtime alone can take that long. */
export const WHOLE_RUN = { timeout: 4 * PATIENCE_MS };

/** Chromium resolves no name, so that nothing in the workbench waits for a server of Microsoft's. */
const BROWSER_FLAGS = ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];

/** Takes away what would cover the editor, take its focus or keep a core busy. */
const QUIET_SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "chat.disableAIFeatures": true,
  "extensions.ignoreRecommendations": true,
  "files.autoSave": "off",
  "editor.minimap.enabled": false,
  "editor.cursorBlinking": "solid",
  "workbench.reduceMotion": "on",
  // A tooltip would open wherever the last click left the mouse, and cover the next thing to click.
  "workbench.hover.delay": 3_600_000,
  "git.enabled": false,
  "telemetry.telemetryLevel": "off",
  "remote.autoForwardPorts": false,
};

export interface CodeServer {
  /** Holds everything of this server's, and goes with it. */
  folder: string;
  url: URL;
  /** Where the VSIX was unpacked. */
  extensionPath: string;
  /** A fresh copy of examples/. Its name holds a space, as users' folders do. */
  copyExamples(): Promise<string>;
  /** Replaces the settings of the remote side, where a model may be set. */
  configure(settings: object): Promise<void>;
  /** Adds one of the extensions in test/editor/fixtures. */
  install(fixture: string): Promise<void>;
  /** A browser window with a profile of its own. */
  newPage(): Promise<Page>;
  close(): Promise<void>;
}

function environment(folder: string): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(([name]) => !/^(FAULTLINE_MODEL|OPENAI_|VSCODE_)/.test(name));
  // An empty gallery keeps VS Code from asking a marketplace about our extension.
  return { ...Object.fromEntries(inherited), FAULTLINE_HOME: path.join(folder, "home"), EXTENSIONS_GALLERY: "{}" };
}

/** Serves real VS Code on loopback, with the packaged VSIX in a new profile. */
export async function startCodeServer(): Promise<CodeServer> {
  const folder = await realpath(await mkdtemp(path.join(tmpdir(), "faultline-")));
  const inFolder = (name: string) => path.join(folder, name);
  const env = environment(folder);
  const program = await ensureCodeServer();

  await installFaultline(folder, env);
  const installed = (await readdir(inFolder("extensions"))).find((name) => name.startsWith("faultline.faultline"));
  if (!installed) throw new Error("code-server did not install the VSIX.");
  await mkdir(inFolder("data/User"), { recursive: true });
  await writeFile(inFolder("data/User/settings.json"), JSON.stringify(QUIET_SETTINGS));

  const browser = await chromium.launch({ executablePath: await ensureBrowser(), args: BROWSER_FLAGS });
  const flags = ["--auth=none", "--disable-telemetry", "--disable-update-check", "--disable-workspace-trust"];
  const server = spawn(program, [...profileFlags(folder), ...flags, "--bind-addr=127.0.0.1:0"], {
    env,
    detached: true,
  });
  const exited = once(server, "exit");
  const url = await new Promise<URL>((resolve, reject) => {
    let log = "";
    for (const output of [server.stdout, server.stderr]) {
      output.on("data", (chunk) => {
        log += chunk;
        const [, address] = /listening on (http:\S+)\s/.exec(log) ?? [];
        if (address) resolve(new URL(address));
      });
    }
    void exited.then(() => browser.close()).then(() => reject(new Error(`code-server stopped:\n${log}`)));
  });

  return {
    folder,
    url,
    extensionPath: inFolder(`extensions/${installed}`),
    async copyExamples() {
      const copy = await mkdtemp(inFolder("my examples-"));
      await cp(inFolder(`extensions/${installed}/examples`), copy, { recursive: true });
      return copy;
    },
    async configure(settings) {
      await mkdir(inFolder("data/Machine"), { recursive: true });
      await writeFile(inFolder("data/Machine/settings.json"), JSON.stringify(settings));
    },
    install: (fixture) => installFixture(fixture, folder, env),
    async newPage() {
      const page = await browser.newPage({ viewport: { width: 1200, height: 900 } });
      page.setDefaultTimeout(PATIENCE_MS);
      return page;
    },
    async close() {
      await browser.close();
      // The whole group: the server leaves its extension hosts running, for windows that may reconnect.
      if (server.pid && server.exitCode === null) process.kill(-server.pid);
      await exited;
      await rm(folder, { recursive: true, force: true, maxRetries: 5 });
    },
  };
}
