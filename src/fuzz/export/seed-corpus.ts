import { readdir, readFile } from "node:fs/promises";
import path from "node:path";
import { zipSync } from "fflate";
import { corpusName } from "../languages/common/seeds";

/** The zip is committed, so it stays small. */
const MOST_BYTES = 8 * 1024 * 1024;
const MOST_SEEDS = 20_000;
/** In local time, as a zip has it. The same seeds then give the same bytes. */
const MODIFIED = new Date(2000, 0, 1);

/** The files in a folder, which may not exist. */
export async function inputsIn(folder: string): Promise<Uint8Array[]> {
  const inputs: Uint8Array[] = [];
  for (const entry of await readdir(folder, { withFileTypes: true }).catch(() => []))
    if (entry.isFile()) inputs.push(await readFile(path.join(folder, entry.name)));
  return inputs;
}

/** A zip of the distinct inputs, each named as libFuzzer would. Past the limits, the longest are left out. */
export function seedCorpus(inputs: readonly Uint8Array[]): { zip: Uint8Array; count: number; dropped: number } {
  const named = new Map(inputs.map((input) => [corpusName(input), input]));
  const shortestFirst = [...named].sort(([a, x], [b, y]) => x.length - y.length || a.localeCompare(b));
  let bytes = 0;
  const taken = shortestFirst.slice(0, MOST_SEEDS).filter(([, { length }]) => {
    bytes += length;
    return bytes <= MOST_BYTES;
  });
  const zip = zipSync(Object.fromEntries(taken), { mtime: MODIFIED });
  return { zip, count: taken.length, dropped: named.size - taken.length };
}
