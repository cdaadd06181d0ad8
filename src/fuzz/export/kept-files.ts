import { createHash } from "node:crypto";
import { readFile, rm } from "node:fs/promises";
import path from "node:path";
import { z } from "zod";
import { readStored, writeAtomic, writeStored } from "../../workspace/stored-files";
import { isInside, realPath } from "../../workspace/workspace";

const RECORD_FILE = ".faultline-export.json";
/** The digest of what Faultline last meant each file to hold. Any other content is the user's. */
const RECORD = { version: 1, schema: z.object({ written: z.record(z.string(), z.string()) }) };

export type Files = Readonly<Record<string, string | Uint8Array>>;

export interface KeptFile {
  name: string;
  /** The file beside it that holds what Faultline would now write. */
  update?: string;
}

/** Git may change line ends, which is no edit. */
function digest(content: string | Uint8Array): string {
  const text = Buffer.from(content).toString("latin1").replaceAll("\r\n", "\n");
  return createHash("sha256").update(text, "latin1").digest("hex");
}

const digestOfFile = (file: string): Promise<string | undefined> => readFile(file).then(digest, () => undefined);

/**
 * Makes a folder hold `files`, but replaces and removes only what Faultline wrote and nobody has changed since.
 * Where both have changed a file, Faultline's goes beside it, as `NAME.new`.
 */
export async function writeKeeping(folder: string, files: Files, force: boolean): Promise<KeptFile[]> {
  const recordFile = path.join(folder, RECORD_FILE);
  const before = new Map(Object.entries((await readStored(recordFile, RECORD))?.written ?? {}));
  const written = new Map<string, string>();
  const kept: KeptFile[] = [];

  /** False if the file is the user's. */
  const write = async (name: string, content: string | Uint8Array): Promise<boolean> => {
    const file = path.join(folder, name);
    const current = await digestOfFile(file);
    written.set(name, digest(content));
    if (!force && ![undefined, before.get(name), digest(content)].includes(current)) return false;
    await writeAtomic(file, content, /\.sh(?:\.new)?$/.test(name) ? 0o755 : undefined);
    return true;
  };

  for (const [name, content] of Object.entries(files)) {
    if (await write(name, content)) continue;
    const update = `${name}.new`;
    // An update stays until the user removes it, which says that it has been dealt with.
    const isWaiting = before.has(update) && (await digestOfFile(path.join(folder, update))) !== undefined;
    if (before.get(name) === digest(content) && !isWaiting) kept.push({ name });
    else {
      if (!(await write(update, content))) kept.push({ name: update });
      kept.push({ name, update });
    }
  }
  for (const [name, last] of before) {
    const file = path.join(folder, name);
    const isGone = !written.has(name) && isInside(realPath(folder), realPath(file));
    if (isGone && (await digestOfFile(file)) === last) await rm(file);
  }
  await writeStored(recordFile, RECORD, { written: Object.fromEntries(written) });
  return kept;
}
