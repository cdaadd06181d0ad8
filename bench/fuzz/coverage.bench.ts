// Branches covered in 15 s, beside each library's own harness: from an empty corpus, and from Faultline's seeds.
import path from "node:path";
import type { Benchmark, Figure } from "../figures";
import { geometricMean, median } from "../statistics";
import { buildLibrary, COVERAGE_FLAGS, coverageOf, FUZZ_FLAGS, fuzzByHand, linkHarness } from "./support/by-hand";
import { describe, fuzzCommand } from "./support/command";
import { recordConfirmed } from "./support/confirmed";
import { chosen, LIBRARIES, type Library } from "./support/libraries";
import { readStartingPoint, type StartingPoint, writeStartingPoint } from "./support/starting-point";
import { forgetRuns, inScratch, treeOf, workspaceOf } from "./support/trees";

const SECONDS = 15;
const SEEDS = [1, 2, 3].slice(0, Number(process.env.BENCH_SEEDS ?? 3));

type Sides = Record<"faultline" | "empty" | "seeded", number>;

async function compare(library: Library, scratch: string): Promise<Sides> {
  const [tree, workspace] = [await treeOf(library), await workspaceOf(library, scratch)];
  const counting = await buildLibrary({ tree, scratch, library, flags: COVERAGE_FLAGS });
  const theirCounter = await linkHarness(counting, library.harness);
  const theirs = await linkHarness(await buildLibrary({ tree, scratch, library, flags: FUZZ_FLAGS }), library.harness);

  const runs: Sides[] = [];
  let point: StartingPoint | undefined;
  for (const seed of SEEDS) {
    await forgetRuns(workspace);
    const args = [library.entry.file, library.entry.function, `--time=${SECONDS}`, `--seed=${seed}`, "--keep-going"];
    const onProgress = () => {
      point ??= readStartingPoint(workspace);
    };
    const { report, findings } = await fuzzCommand(workspace, args, { onProgress });
    if (!report?.harness || !report.corpus || !point) throw new Error(`${library.name}: ${report?.explanation}`);
    await recordConfirmed(`coverage ${library.name} ${seed}`, library, findings);
    const ourCounter = await linkHarness(counting, [path.join(workspace, report.harness)]);

    const [empty, seeded] = [path.join(scratch, `empty-${seed}`), path.join(scratch, `seeded-${seed}`)];
    await fuzzByHand(theirs, empty, { seconds: SECONDS, seed });
    const dictionary = writeStartingPoint(point, library.framing, seeded);
    await fuzzByHand(theirs, seeded, { seconds: SECONDS, seed, args: [dictionary] });
    const sides = {
      faultline: (await coverageOf(counting, ourCounter, path.join(workspace, report.corpus))).branches,
      empty: (await coverageOf(counting, theirCounter, empty)).branches,
      seeded: (await coverageOf(counting, theirCounter, seeded)).branches,
    };
    console.error(library.name, seed, sides, report.executions, findings.map(describe));
    runs.push(sides);
  }
  const middle = (side: keyof Sides) => median(runs.map((run) => run[side]));
  return { faultline: middle("faultline"), empty: middle("empty"), seeded: middle("seeded") };
}

const benchmark: Benchmark = async () => {
  const results: (Sides & { name: string })[] = [];
  for (const library of chosen(LIBRARIES))
    results.push({ name: library.name, ...(await inScratch((scratch) => compare(library, scratch))) });
  const figure = (measure: string, side: keyof Sides, atLeast: number): Figure => ({
    measure,
    value: geometricMean(results.map((result) => result.faultline / result[side])),
    unit: "×",
    target: { atLeast },
    detail: results.map((result) => `${result.name} ${result.faultline}/${result[side]}`).join(", "),
  });
  return [
    figure("Branches, against the maintainers' harness from an empty corpus", "empty", 1.1),
    figure("Branches, with the same seeds and dictionary", "seeded", 0.9),
  ];
};
export default benchmark;
