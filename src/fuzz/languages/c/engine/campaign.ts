import { mkdir } from "node:fs/promises";
import { availableParallelism } from "node:os";
import type { Fuzzing, FuzzOptions } from "../../language";
import type { Fuzzer } from "../libfuzzer";
import { executionsOf, fuzzStretch, type Stretch, type Tally } from "./attempts";
import { buildOptimised } from "./optimised";

/** Shallow bugs show within this, before anything more is built or read. */
const FIRST_STRETCH_MS = 300;
/** A shorter run would not gain the time that an optimised build takes. */
const LEAST_SECONDS_TO_OPTIMISE = 5;
/** How much of a run may go to the slow build, while a spare core makes the quick one. */
const MOST_SHARE_UNOPTIMISED = 0.1;
/** Past this the run goes on unoptimised. The objects that were finished are kept for the next. */
const BUILD_LIMIT_MS = 120_000;
const SECONDS_OF_SHORT_INPUTS = 15;

/**
 * Fuzzes for `options.seconds`. It starts at once with the exact build, then adds the project's samples and moves to an
 * optimised build. Waiting for that does not count as fuzzing.
 */
export async function fuzz(
  fuzzer: Fuzzer,
  options: FuzzOptions,
): Promise<Pick<Fuzzing, "executions" | "seconds" | "crash" | "failure">> {
  const { runSeconds = options.seconds, spentSeconds = 0 } = options;
  const exact = fuzzer.executable.path;
  const tally: Tally = { counts: [] };
  let spentMs = 0;
  const leftMs = () => options.seconds * 1000 - spentMs;
  const isGoing = () => !tally.crash && !tally.failure;
  const stretch = async (plan: Stretch): Promise<void> => {
    if (!isGoing()) return;
    const startedAt = Date.now();
    await fuzzStretch(fuzzer, options, { ...plan, milliseconds: Math.min(plan.milliseconds, leftMs()) }, tally);
    spentMs += Date.now() - startedAt;
  };

  const optimise = async (): Promise<void> => {
    const [built, unwanted] = [new AbortController(), new AbortController()];
    const limit = AbortSignal.timeout(BUILD_LIMIT_MS);
    const building = buildOptimised(fuzzer, AbortSignal.any([unwanted.signal, limit]));
    const settle = () => built.abort();
    building.then(settle, settle);
    const milliseconds = runSeconds * 1000 * MOST_SHARE_UNOPTIMISED;
    try {
      if (availableParallelism() > options.jobs) await stretch({ program: exact, milliseconds, until: built.signal });
      options.onBuilding?.(isGoing());
      if (isGoing()) fuzzer.fastest = (await building) ?? exact;
    } finally {
      options.onBuilding?.(false);
      unwanted.abort();
      await building;
    }
    fuzzer.project.run.signal.throwIfAborted();
  };

  fuzzer.corpus = options.corpus;
  await mkdir(options.corpus, { recursive: true });
  await mkdir(fuzzer.undefinedInputs, { recursive: true });
  if (fuzzer.addSamples) {
    await stretch({ program: exact, milliseconds: FIRST_STRETCH_MS });
    if (isGoing()) await fuzzer.addSamples();
  }
  if (isGoing() && !fuzzer.fastest && runSeconds >= LEAST_SECONDS_TO_OPTIMISE) await optimise();
  const anyLength = spentSeconds >= SECONDS_OF_SHORT_INPUTS;
  await stretch({ program: fuzzer.fastest ?? exact, milliseconds: leftMs(), anyLength });

  const { crash, failure } = tally;
  return { executions: executionsOf(tally), seconds: spentMs / 1000, ...(crash ? { crash } : failure && { failure }) };
}
