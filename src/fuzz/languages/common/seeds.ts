import { createHash } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import path from "node:path";
import { setImmediate } from "node:timers/promises";
import type { RunContext } from "../../../run/context";
import type { Harness } from "../language";

const WRITES_AT_A_TIME = 100;

/** Each length of UTF-8 sequence, combining marks and a syllable, which a fuzzer is slow to make from nothing. */
export const TEXT_SEED = Buffer.from("Az 09\té ß e\u0301\u0323 Ω 한 € 😀\r\n");

/** libFuzzer names a file in a corpus after its content. */
export function corpusName(input: Uint8Array): string {
  return createHash("sha1").update(input).digest("hex");
}

/** The inputs that came with a harness. */
export function givenSeeds({ seeds = [], hexSeeds = [] }: Harness): Buffer[] {
  const binary = hexSeeds.map((seed) => Buffer.from(seed.replace(/0x|[^\da-f]/gi, ""), "hex"));
  return [...seeds.map((seed) => Buffer.from(seed)), ...binary];
}

/** The inputs of saved findings. A run starts from them too, so that it cannot be clean while such a bug is still there. */
export async function earlierCrashes({ run }: { run: RunContext }): Promise<Buffer[]> {
  const folder = run.workspace.statePath("findings");
  const inputs: Buffer[] = [];
  for (const name of await readdir(folder).catch(() => [])) {
    // A finding in a hardware design has no input.
    const input = await readFile(path.join(folder, name, "input")).catch(() => undefined);
    if (input) inputs.push(input);
  }
  return inputs;
}

/** Writes starting inputs. Each gets `tail` zero bytes, from which the harness takes its other arguments. */
export async function writeSeeds(folder: string, samples: readonly Buffer[], tail: number): Promise<void> {
  mkdirSync(folder, { recursive: true });
  for (const [index, sample] of samples.entries()) {
    const seed = Buffer.concat([sample, Buffer.alloc(tail)]);
    // Thousands of tiny files take several times as long through the thread pool.
    writeFileSync(path.join(folder, corpusName(seed)), seed);
    if (index % WRITES_AT_A_TIME === 0) await setImmediate();
  }
}
