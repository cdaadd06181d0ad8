import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import path from "node:path";
import { globSync } from "tinyglobby";
import type { Library } from "./libraries";

/** The seeds and dictionary that Faultline found, without the bytes that its own harness takes for arguments. */
export interface StartingPoint {
  samples: Buffer[];
  dictionary: string;
}

/** Reads them from the folder of a run that is under way. Undefined until they are there. */
export function readStartingPoint(workspace: string): StartingPoint | undefined {
  const find = (pattern: string) => globSync(`.faultline/runs/*/${pattern}`, { cwd: workspace, absolute: true });
  const [dictionary] = find("*.dict");
  if (!dictionary) return undefined;
  const seeds = find("*.seeds/*").map((file) => readFileSync(file));
  const zerosAtEnd = (seed: Buffer) => seed.length - 1 - seed.findLastIndex((byte) => byte !== 0);
  const tail = Math.min(...seeds.map(zerosAtEnd));
  return {
    samples: seeds.map((seed) => seed.subarray(0, seed.length - tail)),
    dictionary: readFileSync(dictionary, "utf8"),
  };
}

/** Fills a corpus with the samples, framed as a harness wants them. Returns libFuzzer's flag for the dictionary. */
export function writeStartingPoint(
  point: StartingPoint,
  { before, after }: Library["framing"],
  corpus: string,
): string {
  mkdirSync(corpus, { recursive: true });
  for (const sample of point.samples) {
    const seed = Buffer.concat([Buffer.from(before, "hex"), sample, Buffer.from(after, "hex")]);
    writeFileSync(path.join(corpus, createHash("sha1").update(seed).digest("hex")), seed);
  }
  writeFileSync(`${corpus}.dict`, point.dictionary);
  return point.dictionary ? `-dict=${corpus}.dict` : "-verbosity=1";
}
