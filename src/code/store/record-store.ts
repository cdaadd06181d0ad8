import { existsSync } from "node:fs";
import path from "node:path";
import { crc32 } from "node:zlib";
import { z } from "zod";
import { type CacheFormat, readCacheFile, writeCacheFile } from "./cache-file";
import { digestSchema } from "./digest-schema";

/** A changed file rewrites only its own shard. */
const SHARDS = 16;

const recordSchema = z.object({
  path: z.string(),
  /** Size and times on disk. Absent where they cannot vouch for the content. */
  stamp: z.string().optional(),
  hash: z.string(),
  /** Made from the editor's unsaved text, which is never written to disk. */
  unsaved: z.boolean(),
  /** Absent for a file that is minified or could not be parsed. */
  digest: digestSchema.optional(),
});
export type FileRecord = z.infer<typeof recordSchema>;

const shardOf = (file: string): number => crc32(file) % SHARDS;

/** What is known of each file, kept on disk. A record names the content it was made from, so any process's will do. */
export class RecordStore {
  private readonly records = new Map<string, FileRecord>();
  private readonly changedShards = new Set<number>();
  private readonly format: CacheFormat<FileRecord[]>;

  constructor(
    private readonly folder: string,
    version: string,
  ) {
    this.format = { version, schema: z.array(recordSchema) };
  }

  async load(): Promise<void> {
    for (let shard = 0; shard < SHARDS; shard++) {
      const records = await readCacheFile(this.fileOf(shard), this.format);
      // What cannot be read may hold files that are now withheld.
      if (!records && existsSync(this.fileOf(shard))) this.changedShards.add(shard);
      for (const record of records ?? []) this.records.set(record.path, record);
    }
  }

  get(file: string): FileRecord | undefined {
    return this.records.get(file);
  }

  paths(): Iterable<string> {
    return this.records.keys();
  }

  set(record: FileRecord): void {
    const known = this.records.get(record.path);
    const isSame = known?.hash === record.hash && known.stamp === record.stamp && known.unsaved === record.unsaved;
    if ((!isSame || known.digest !== record.digest) && !record.unsaved) this.changedShards.add(shardOf(record.path));
    this.records.set(record.path, record);
  }

  delete(file: string): void {
    if (this.records.delete(file)) this.changedShards.add(shardOf(file));
  }

  async save(): Promise<void> {
    for (const shard of [...this.changedShards]) {
      this.changedShards.delete(shard);
      const records = [...this.records.values()].filter((record) => !record.unsaved && shardOf(record.path) === shard);
      await writeCacheFile(this.fileOf(shard), this.format, records).catch((error) => {
        this.changedShards.add(shard);
        throw error;
      });
    }
  }

  private fileOf(shard: number): string {
    return path.join(this.folder, `files-${shard}.bin`);
  }
}
