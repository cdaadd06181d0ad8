import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { cp, mkdir, rename, rm } from "node:fs/promises";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { ensureCodeServer } from "../../../scripts/editor-tools.mjs";
import { assetPath } from "../../../src/workspace/locations";

const run = promisify(execFile);

/** The flags that keep all of a code-server's files in one folder. */
export function profileFlags(folder: string): string[] {
  return [
    ...["--config", path.join(folder, "config.yaml")],
    ...["--user-data-dir", path.join(folder, "data")],
    ...["--extensions-dir", path.join(folder, "extensions")],
  ];
}

async function install(vsix: string, folder: string, env: NodeJS.ProcessEnv): Promise<void> {
  await run(await ensureCodeServer(), [...profileFlags(folder), "--install-extension", vsix], { env });
}

/** Installs one of the extensions in test/editor/fixtures. */
export async function installFixture(name: string, folder: string, env: NodeJS.ProcessEnv): Promise<void> {
  const { createVSIX } = await import("@vscode/vsce");
  const packagePath = path.join(folder, `${name}.vsix`);
  const lenient = { allowMissingRepository: true, allowStarActivation: true, skipLicense: true };
  await createVSIX({ cwd: assetPath(`test/editor/fixtures/${name}`), packagePath, dependencies: false, ...lenient });
  await install(packagePath, folder, env);
}

async function packageAndInstall(folder: string, env: NodeJS.ProcessEnv): Promise<void> {
  const vsix = path.join(folder, "faultline.vsix");
  await run(process.execPath, [assetPath("scripts/package.mjs"), vsix]);
  await install(vsix, folder, env);
}

/** Gives a profile the packaged Faultline. A Vitest run packages and installs it once, and each profile gets a copy. */
export async function installFaultline(folder: string, env: NodeJS.ProcessEnv): Promise<void> {
  const shared = process.env.FAULTLINE_TEST_SHARED;
  if (!shared) return packageAndInstall(folder, env);
  const installed = path.join(shared, "extensions");
  const draft = path.join(shared, "install");
  await mkdir(shared, { recursive: true });
  while (!existsSync(installed)) {
    // Of test files that start together, the one that makes the folder does the work.
    const isTaken = await mkdir(draft).catch(() => true);
    if (isTaken) {
      await sleep(200);
      continue;
    }
    try {
      await packageAndInstall(draft, env);
      await rename(path.join(draft, "extensions"), installed);
    } catch (error) {
      await rm(draft, { recursive: true, force: true });
      throw error;
    }
  }
  await cp(installed, path.join(folder, "extensions"), { recursive: true });
}
