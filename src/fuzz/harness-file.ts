import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import path from "node:path";
import { z } from "zod";
import { readStored, writeAtomic, writeStored } from "../workspace/stored-files";
import { readText } from "../workspace/text";
import type { Harness, Subject } from "./languages/language";

/** Kept beside a harness: the digests of what Faultline last wrote there. Any other content is the user's. */
const RECORD = { version: 1, schema: z.object({ written: z.array(z.string()) }) };

/** The harness that the user sees and may edit. */
export interface HarnessFile {
  /** Absolute. */
  path: string;
  /** The file's content, if the user gave or changed it. */
  readUsers(): Promise<Harness | undefined>;
  /** Does nothing if the file is the user's. */
  write(harness: Harness): Promise<void>;
}

function digest(source: string): string {
  return createHash("sha256").update(source).digest("hex");
}

/** A harness that the user named, which is only ever read. */
export function givenHarness(file: string): HarnessFile {
  return {
    path: file,
    readUsers: async () => ({ source: await readText(file), origin: "user", repairs: [] }),
    write: async () => undefined,
  };
}

/** A harness that Faultline writes until the user edits it. */
export function generatedHarness(file: string, supportFiles: Subject["supportFiles"]): HarnessFile {
  const recordFile = `${file}.json`;
  const current = async () => (existsSync(file) ? readText(file) : undefined);

  const readUsers = async (): Promise<Harness | undefined> => {
    const source = await current();
    if (source === undefined) return undefined;
    const record = await readStored(recordFile, RECORD);
    return record?.written.includes(digest(source)) ? undefined : { source, origin: "user", repairs: [] };
  };

  const write = async ({ source }: Harness): Promise<void> => {
    if (await readUsers()) return;
    // The record names the old content too, so a kill between these writes does not make either look edited.
    const written = [await current(), source].flatMap((text) => (text === undefined ? [] : digest(text)));
    await writeStored(recordFile, RECORD, { written });
    await writeAtomic(file, source);
    for (const [name, content] of Object.entries(supportFiles)) {
      await writeAtomic(path.join(path.dirname(file), name), content);
    }
  };
  return { path: file, readUsers, write };
}
