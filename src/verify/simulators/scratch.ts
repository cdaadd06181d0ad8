import { mkdir, mkdtemp, rm } from "node:fs/promises";
import path from "node:path";
import type { RunContext } from "../../run/context";

/** Gives `work` a new, empty folder, and removes it afterwards. */
export async function withScratch<T>(run: RunContext, work: (folder: string) => Promise<T>): Promise<T> {
  await run.workspace.prepareStateFolder();
  const parent = run.workspace.statePath("build", "verify");
  await mkdir(parent, { recursive: true });
  const folder = await mkdtemp(path.join(parent, "scratch-"));
  try {
    return await work(folder);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
