import { hash } from "node:crypto";
import { existsSync } from "node:fs";
import { readdir, rm, stat, utimes } from "node:fs/promises";
import path from "node:path";
import { z } from "zod";
import { writeStored } from "../../workspace/stored-files";

const ROOTS_FORMAT = { version: 1, schema: z.object({ roots: z.array(z.string()) }) };
const ABANDONED_AFTER_MS = 600_000;

/** Where the index of a workspace with these roots is kept. */
export function indexFolder(home: string, roots: readonly string[]): string {
  return path.join(home, "indexes", hash("sha1", JSON.stringify(roots)).slice(0, 16));
}

/** Says whose index this is and that it is in use, and removes what a killed process was writing. */
export async function tendFolder(folder: string, roots: readonly string[]): Promise<void> {
  const label = path.join(folder, "roots.json");
  if (!existsSync(label)) await writeStored(label, ROOTS_FORMAT, { roots: [...roots] });
  const now = new Date();
  await utimes(folder, now, now);
  for (const draft of (await readdir(folder)).filter((name) => name.endsWith(".tmp"))) {
    const file = path.join(folder, draft);
    const info = await stat(file).catch(() => undefined);
    if (info && now.getTime() - info.mtimeMs > ABANDONED_AFTER_MS) await rm(file, { force: true });
  }
}
