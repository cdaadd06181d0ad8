import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, rename, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { z } from "zod";
import { messageOf, UserError } from "../protocol/errors";
import { readText } from "./text";

/** Makes the folders, and replaces the file in one step: a reader or a crash sees the old content or the new. */
export async function writeAtomic(file: string, content: string | Uint8Array, mode?: number): Promise<void> {
  const draft = `${file}.${randomBytes(4).toString("hex")}.tmp`;
  try {
    await mkdir(path.dirname(file), { recursive: true });
    await writeFile(draft, content, { mode });
    await rename(draft, file);
  } catch (error) {
    await rm(draft, { force: true }).catch(() => undefined);
    throw new UserError(`${file} cannot be written (${messageOf(error)}). Check the free space and the permissions.`, {
      cause: error,
    });
  }
}

/** A JSON file that Faultline stores, with the version of its format. */
export interface StoredFormat<T> {
  version: number;
  schema: z.ZodType<T>;
}

export function writeStored<T extends object>(file: string, format: StoredFormat<T>, value: T): Promise<void> {
  return writeAtomic(file, `${JSON.stringify({ version: format.version, ...value }, null, 2)}\n`);
}

/** Undefined if the file is not there. */
export async function readStored<T>(file: string, format: StoredFormat<T>): Promise<T | undefined> {
  if (!existsSync(file)) return undefined;
  const text = await readText(file);
  try {
    const value: unknown = JSON.parse(text);
    if (z.object({ version: z.number() }).parse(value).version <= format.version) return format.schema.parse(value);
  } catch (error) {
    throw new UserError(`${file} is damaged. Remove it to start afresh.`, { cause: error });
  }
  throw new UserError(`${file} was written by a newer Faultline. Update Faultline to use it.`);
}
