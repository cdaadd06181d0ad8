import { availableParallelism } from "node:os";
import { BuildError, buildObject, type Unit } from "../compile";
import type { Fuzzer } from "../libfuzzer";
import { linkProgram } from "./program";

/** Builds the same fuzzer with optimisation. Undefined if that fails, or if `signal` ends it first. */
export async function buildOptimised(
  { project, executable }: Fuzzer,
  signal: AbortSignal,
): Promise<string | undefined> {
  const { run } = project;
  const stoppable = { ...project, run: { ...run, signal: AbortSignal.any([run.signal, signal]) } };
  const units: Unit[] = [executable.harness, ...executable.units, ...executable.support];
  const queue = [...units.entries()];
  const worker = async () => {
    for (let next = queue.shift(); next; next = queue.shift()) {
      const [index, unit] = next;
      units[index] = { ...unit, object: (await buildObject(stoppable, unit, "fast")).object };
    }
  };
  try {
    // Every compiler must be gone before a failure or a cancel is passed on.
    const ended = await Promise.allSettled(Array.from({ length: availableParallelism() }, worker));
    for (const end of ended) if (end.status === "rejected") throw end.reason;
    const linked = await linkProgram(stoppable, units, executable.libraries);
    return "path" in linked ? linked.path : undefined;
  } catch (error) {
    if (error instanceof BuildError || stoppable.run.signal.aborted) return undefined;
    throw error;
  }
}
