import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { cp, mkdir, mkdtemp, rename, rm } from "node:fs/promises";
import path from "node:path";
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

async function packageAndInstall(folder: string, env: NodeJS.ProcessEnv): Promise<void> {
  const vsix = path.join(folder, "faultline.vsix");
  await run(process.execPath, [assetPath("scripts/package.mjs"), vsix]);
  await run(await ensureCodeServer(), [...profileFlags(folder), "--install-extension", vsix], { env });
}

/** Gives a profile the packaged Faultline. A Vitest run packages and installs it once, and each profile gets a copy. */
export async function installFaultline(folder: string, env: NodeJS.ProcessEnv): Promise<void> {
  const shared = process.env.FAULTLINE_TEST_SHARED;
  if (!shared) return packageAndInstall(folder, env);
  const installed = path.join(shared, "extensions");
  if (!existsSync(installed)) {
    await mkdir(shared, { recursive: true });
    const draft = await mkdtemp(path.join(shared, "install-"));
    await packageAndInstall(draft, env);
    await rename(path.join(draft, "extensions"), installed);
    await rm(draft, { recursive: true, force: true });
  }
  await cp(installed, path.join(folder, "extensions"), { recursive: true });
}
