import { readFile, rm } from "node:fs/promises";
import path from "node:path";
import { writeSeeds } from "../../common/seeds";
import type { Crash, FuzzOptions } from "../../language";
import { type Fuzzer, runFuzzer, steering } from "../libfuzzer";
import { parseReport } from "../sanitizer-report";
import { noteCrash } from "./attempts";
import { smallestFirst } from "./remarks";

/** Enough levels of nesting to fill a stack, and more than a 16-bit length can count. */
const LONG_INPUT_BYTES = 160 * 1024;
const PADDING_BYTES = 5000;
const LONGEST_UNIT = 8;
const MOST_UNITS = 48;
const MOST_MILLISECONDS = 4000;

/**
 * Pads each of the corpus's shortest inputs, and repeats it many thousands of times. That finds the overflow of a large
 * buffer and recursion with no limit, which the fuzzer's slowly growing inputs do not. Slow code is not held against such an input.
 */
export async function tryLongInputs(fuzzer: Fuzzer, options: FuzzOptions): Promise<Crash | undefined> {
  // Only a run that is long enough for an optimised build has the time.
  if (!fuzzer.fastest || fuzzer.hasTriedLongInputs) return undefined;
  fuzzer.hasTriedLongInputs = true;
  const short: Buffer[] = [];
  for (const file of (await smallestFirst([options.corpus])).slice(0, MOST_UNITS)) {
    const input = await readFile(file);
    short.push(input.subarray(0, Math.max(0, input.length - fuzzer.tail.total)));
  }
  const units = short
    .filter(({ length }) => length > 0 && length <= LONGEST_UNIT)
    .flatMap((unit) => [unit.subarray(0, 1), unit]);
  const inputs = [
    ...short.map((start) => Buffer.concat([start, Buffer.alloc(PADDING_BYTES, "A")])),
    ...units.slice(0, MOST_UNITS).map((unit) => Buffer.alloc(LONG_INPUT_BYTES, unit)),
  ];
  const folder = path.join(fuzzer.project.run.dir, "long-inputs");
  try {
    await writeSeeds(folder, inputs, fuzzer.tail.total);
    const steered = steering(fuzzer);
    const args = ["-runs=0", "-timeout=1", "-detect_leaks=0", "-close_fd_mask=3", folder];
    const env = { ...steered.env, FAULTLINE_UNDEFINED: undefined };
    const run = { ...steered, env, program: fuzzer.fastest, timeoutMs: MOST_MILLISECONDS };
    const { stderr, artifact } = await runFuzzer(fuzzer, args, run);
    const report = parseReport(stderr);
    const isFault = report && artifact && !["timeout", "out-of-memory"].includes(report.kind);
    return isFault ? await noteCrash(fuzzer, options, report, artifact) : undefined;
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
