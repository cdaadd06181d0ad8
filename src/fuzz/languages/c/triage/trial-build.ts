import type { Harness } from "../../language";
import { BuildError } from "../compile";
import type { Fuzzer } from "../libfuzzer";
import type { TargetFunction } from "../target-function";

/** Builds a harness that triage would like to try, and can do without. */
export function builtOrNot(entry: TargetFunction, harness: Harness): Promise<Fuzzer | undefined> {
  return entry.fuzzer(harness).catch((error: unknown) => {
    if (error instanceof BuildError) return undefined;
    throw error;
  });
}
