import path from "node:path";
import { writeAtomic } from "../../../../workspace/stored-files";
import { earlierCrashes, givenSeeds, TEXT_SEED, writeSeeds } from "../../common/seeds";
import type { Harness, Site } from "../../language";
import { reachableCode } from "../coverage";
import type { Fuzzer } from "../libfuzzer";
import type { Executable } from "../link";
import type { Project } from "../project";
import { dictionaryOf } from "./dictionary";
import { findSamples } from "./samples";

/** Gives a linked harness its first inputs and its dictionary. `tail` counts the bytes that it takes for arguments. */
export async function prepareFuzzer(
  project: Project,
  target: Site,
  executable: Executable,
  harness: Harness,
  tail: Fuzzer["tail"],
): Promise<Fuzzer> {
  const base = path.join(project.run.dir, path.basename(executable.path));
  const seeds = `${base}.seeds`;
  await writeSeeds(seeds, givenSeeds(harness), tail.total);
  await writeSeeds(seeds, await earlierCrashes(project), 0);

  const fuzzer: Fuzzer = {
    project,
    executable,
    seeds,
    dictionary: undefined,
    tail,
    skips: { leastSize: 0, zeroTail: 0 },
    fastest: undefined,
    undefinedInputs: `${base}.undefined`,
    examined: new Set(),
    async addSamples() {
      const own = executable.harness.source.definitions.filter(({ file }) => file === executable.harness.file);
      const code = reachableCode(project, executable, target.function);
      await writeSeeds(seeds, [TEXT_SEED, ...(await findSamples(project, target, code))], tail.total);
      const words = await dictionaryOf(project, [...own, ...code]);
      await writeAtomic(`${base}.dict`, words);
      // libFuzzer refuses an empty one.
      if (words) fuzzer.dictionary = `${base}.dict`;
      fuzzer.addSamples = undefined;
    },
  };
  return fuzzer;
}
