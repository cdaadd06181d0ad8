import { runFuzz } from "../../src/fuzz/run";
import type { FuzzRequest } from "../../src/protocol/fuzz";
import { type TestRunOptions, testRun } from "../support/test-run";

/** A run that finds its bug ends there, so a generous time costs nothing and keeps a busy machine from missing it. */
export const UNTIL_FOUND = 120;
const BRIEFLY = 1;

export const PRELUDE =
  "#include <assert.h>\n#include <stdint.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n";

export async function fuzzIn(root: string, request: FuzzRequest, options: TestRunOptions = {}) {
  const run = testRun(root, options);
  return { run, ...(await runFuzz(run, { time: BRIEFLY, seed: 1, ...request })) };
}
