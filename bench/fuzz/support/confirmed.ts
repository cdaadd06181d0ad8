// What the benchmarks have confirmed in libraries as they unpack. The `precision` part judges all of it.
import { readdir, readFile } from "node:fs/promises";
import path from "node:path";
import { z } from "zod";
import type { Finding } from "../../../src/protocol/findings";
import { assetPath } from "../../../src/workspace/locations";
import { writeAtomic } from "../../../src/workspace/stored-files";
import { isConfirmed } from "./command";
import type { Package } from "./trees";

const FOLDER = assetPath(".cache/bench/fuzz-confirmed");

const recordSchema = z.object({
  run: z.string(),
  library: z.string(),
  findings: z.array(z.object({ kind: z.string(), function: z.string().default(""), line: z.number().default(0) })),
});
export type RunRecord = z.infer<typeof recordSchema>;

/** `run` starts with the part's name. Its record takes the place of the one from its last time. */
export async function recordConfirmed(run: string, { name }: Package, findings: readonly Finding[]): Promise<void> {
  const record = recordSchema.parse({ run, library: name, findings: findings.filter(isConfirmed) });
  await writeAtomic(path.join(FOLDER, `${encodeURIComponent(run)}.json`), JSON.stringify(record));
}

export async function readRecords(): Promise<RunRecord[]> {
  const read = async (name: string) => recordSchema.parse(JSON.parse(await readFile(path.join(FOLDER, name), "utf8")));
  return Promise.all((await readdir(FOLDER)).sort().map(read));
}
