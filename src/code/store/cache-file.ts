// The index's files. Each is replaced in one step and starts with a checksum, so a kill, a second
// process or a bad disk can cost the time to make one again, and never gives a wrong answer.
import { readFile } from "node:fs/promises";
import { deserialize, serialize } from "node:v8";
import { crc32 } from "node:zlib";
import type { z } from "zod";
import { writeAtomic } from "../../workspace/stored-files";

const CHECKSUM_BYTES = 4;
const OWNER_ONLY = 0o600;

export interface CacheFormat<Content> {
  version: string;
  schema: z.ZodType<Content>;
}

export function writeCacheFile<Content>(file: string, format: CacheFormat<Content>, content: Content): Promise<void> {
  const body = serialize({ version: format.version, content });
  const checksum = Buffer.alloc(CHECKSUM_BYTES);
  checksum.writeUInt32LE(crc32(body));
  return writeAtomic(file, Buffer.concat([checksum, body]), OWNER_ONLY);
}

/** Undefined for a file that is missing, damaged or of another version. */
export async function readCacheFile<Content>(file: string, format: CacheFormat<Content>): Promise<Content | undefined> {
  try {
    const bytes = await readFile(file);
    const body = bytes.subarray(CHECKSUM_BYTES);
    if (bytes.readUInt32LE() !== crc32(body)) return undefined;
    const { version, content } = deserialize(body);
    return version === format.version ? format.schema.parse(content) : undefined;
  } catch {
    return undefined;
  }
}
