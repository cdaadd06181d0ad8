import { mkdirSync, writeFileSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import path from "node:path";
import { setImmediate } from "node:timers/promises";
import { corpusName } from "./libfuzzer";
import type { Project } from "./project";

const WRITES_AT_A_TIME = 100;

/** The inputs of saved findings. A run starts from them too, so that it cannot be clean while such a bug is still there. */
export async function earlierCrashes({ run }: Project): Promise<Buffer[]> {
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
