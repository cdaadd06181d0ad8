import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readFile, rename, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { z } from "zod";
import { codeOf, messageOf, UserError } from "../protocol/errors";
import { ownKeys, redactKnown, stringifyWith } from "../session/secrets";
import { decodeText, readText } from "./text";

const versionSchema = z.object({ version: z.number() });

export const FULL_DISK_FIX = "The disk is full. Free some space, or run `faultline clean`.";

export function isDiskFull(error: unknown): boolean {
  return codeOf(error) === "ENOSPC" || codeOf(error) === "EDQUOT";
}

/** Makes the folders, and replaces the file in one step: a reader or a crash sees the old content or the new. */
export async function writeAtomic(file: string, content: string | Uint8Array, mode?: number): Promise<void> {
  const draft = `${file}.${randomBytes(4).toString("hex")}.tmp`;
  try {
    await mkdir(path.dirname(file), { recursive: true });
    await writeFile(draft, content, { mode });
    await rename(draft, file);
  } catch (error) {
    await rm(draft, { force: true }).catch(() => undefined);
    const fix = isDiskFull(error) ? FULL_DISK_FIX : "Check the free space and the permissions.";
    throw new UserError(`${file} cannot be written (${messageOf(error)}). ${fix}`, { cause: error });
  }
}

/** A JSON file that Faultline stores, with the version of its format. */
export interface StoredFormat<T> {
  version: number;
  schema: z.ZodType<T>;
}

function newerError(file: string): UserError {
  return new UserError(`${file} was written by a newer Faultline. Update Faultline to use it.`);
}

/** Throws if the file is there in a later version of its format, which must not be replaced. */
export async function refuseNewer(file: string, { version }: Pick<StoredFormat<unknown>, "version">): Promise<void> {
  const stored = await readFile(file)
    .then((bytes) => versionSchema.parse(JSON.parse(decodeText(bytes) ?? "")))
    .catch(() => undefined);
  if (stored && stored.version > version) throw newerError(file);
}

/** The user's keys are struck out of what it writes. */
export async function writeStored<T extends object>(file: string, format: StoredFormat<T>, value: T): Promise<void> {
  await refuseNewer(file, format);
  const keys = ownKeys();
  const json = stringifyWith({ version: format.version, ...value }, (text) => redactKnown(text, keys), 2);
  await writeAtomic(file, `${json}\n`);
}

/** Undefined if the file is not there. */
export async function readStored<T>(file: string, format: StoredFormat<T>): Promise<T | undefined> {
  if (!existsSync(file)) return undefined;
  const text = await readText(file);
  try {
    const value: unknown = JSON.parse(text);
    if (versionSchema.parse(value).version <= format.version) return format.schema.parse(value);
  } catch (error) {
    throw new UserError(`${file} is damaged. Remove it to start afresh.`, { cause: error });
  }
  throw newerError(file);
}
