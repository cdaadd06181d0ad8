import path from "node:path";
import { writeAtomic } from "../../../../workspace/stored-files";
import type { Harness, Site } from "../../language";
import { reachableCode } from "../coverage";
import type { Fuzzer } from "../libfuzzer";
import type { Executable } from "../link";
import type { Project } from "../project";
import { earlierCrashes, writeSeeds } from "../seeds";
import { dictionaryOf } from "./dictionary";
import { findSamples } from "./samples";

/** Each length of UTF-8 sequence, combining marks and a syllable, which a fuzzer is slow to make from nothing. */
const TEXT = Buffer.from("Az 09\té ß e\u0301\u0323 Ω 한 € 😀\r\n");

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
  const given = (harness.seeds ?? []).map((seed) => Buffer.from(seed));
  const binary = (harness.hexSeeds ?? []).map((seed) => Buffer.from(seed.replace(/0x|[^\da-f]/gi, ""), "hex"));
  await writeSeeds(seeds, [...given, ...binary], tail.total);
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
      await writeSeeds(seeds, [TEXT, ...(await findSamples(project, target, code))], tail.total);
      const words = await dictionaryOf(project, [...own, ...code]);
      await writeAtomic(`${base}.dict`, words);
      // libFuzzer refuses an empty one.
      if (words) fuzzer.dictionary = `${base}.dict`;
      fuzzer.addSamples = undefined;
    },
  };
  return fuzzer;
}
