import { createHash } from "node:crypto";
import path from "node:path";
import { writeAtomic } from "../../../workspace/stored-files";
import { readConfig } from "../c/config";
import { dictionaryText } from "../common/dictionary";
import { mayBeSample, samplesIn } from "../common/samples";
import { earlierCrashes, givenSeeds, TEXT_SEED, writeSeeds } from "../common/seeds";
import type { Crash, Harness } from "../language";
import type { Loadable } from "./driver";
import type { Thrown } from "./protocol";
import type { Script } from "./script";
import { judge, toCrash } from "./verdict";

const SOURCE = /\.(?:py[ciwx]?|[cm]?[jt]sx?|map|snap|c|h|cc|cpp|hpp)$|(?:^|\/)(?:node_modules|site-packages)\//i;

/** A harness with what it starts from, and what it has learnt. */
export interface Fuzzer extends Loadable {
  harness: Harness;
  /** A folder of first inputs. */
  seeds: string;
  dictionary: string | undefined;
  words: Buffer[];
  /** Functions whose faults the user has asked not to hear of. */
  suppressions: readonly string[];
  /** A hang is known, so another is given up on after a second. */
  isImpatient?: boolean;
  hasTriedNesting?: boolean;
}

/** Writes a harness and its support files into the run's folder. */
export async function placeHarness(script: Script, { source }: Harness): Promise<Loadable> {
  const folder = path.join(script.run.dir, `harness-${createHash("sha1").update(source).digest("hex").slice(0, 12)}`);
  const file = path.join(folder, `harness${script.extension}`);
  await writeAtomic(file, source);
  for (const [name, text] of Object.entries(script.supportFiles)) await writeAtomic(path.join(folder, name), text);
  return { script, file };
}

/** The literals that the language finds, and the project's data files, nearest to the target first. */
export async function findSamples(script: Pick<Script, "run" | "target" | "samples">): Promise<Buffer[]> {
  const { workspace } = script.run;
  const steps = (file: string) => path.relative(path.dirname(script.target.file), file).split(path.sep).length;
  const files = (await workspace.listFiles())
    .filter((file) => mayBeSample(file) && !SOURCE.test(file))
    .sort((a, b) => steps(a) - steps(b));
  const data = await samplesIn(files.map((file) => workspace.absolute(file)));
  return [...(await script.samples()), ...data].filter(({ length }) => length > 0);
}

/** Gives a harness its first inputs and its dictionary. */
export async function prepareFuzzer(script: Script, harness: Harness): Promise<Fuzzer> {
  const placed = await placeHarness(script, harness);
  const seeds = `${path.dirname(placed.file)}.seeds`;
  await writeSeeds(seeds, [...givenSeeds(harness), TEXT_SEED, ...(await findSamples(script))], script.tail(harness));
  await writeSeeds(seeds, await earlierCrashes(script), 0);
  const words = await script.words();
  const text = dictionaryText(words);
  const dictionary = text ? `${path.dirname(placed.file)}.dict` : undefined;
  if (dictionary) await writeAtomic(dictionary, text);
  const { suppressions } = await readConfig(script.run.workspace);
  return { ...placed, harness, seeds, dictionary, words, suppressions };
}

/** The crash that an exception is, unless it is intended or suppressed. */
export function crashOf({ script, suppressions }: Fuzzer, thrown: Thrown, input: Uint8Array): Crash | undefined {
  const isSuppressed = thrown.stack.some((frame) =>
    suppressions.some((name) => `.${frame.function}`.endsWith(`.${name}`)),
  );
  return isSuppressed || judge(script, thrown).is === "intended" ? undefined : toCrash(script, thrown, input);
}
