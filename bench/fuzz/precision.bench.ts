// Of the findings that this part and the last runs of the others confirmed in unchanged libraries, how many are real.
// One that has no review counts against it.
import { execa } from "execa";
import { UNDEFINED_CHECKS } from "../../src/fuzz/languages/c/engine/instrumentation";
import type { Benchmark } from "../figures";
import { buildLibrary, linkHarness } from "./support/by-hand";
import { fuzzCommand } from "./support/command";
import { type RunRecord, readRecords, recordConfirmed } from "./support/confirmed";
import { chosen } from "./support/libraries";
import { REVIEWED, type Review, type ReviewedPackage } from "./support/reviews";
import { benchFile, inScratch, treeOf, workspaceOf } from "./support/trees";

const SECONDS = 15;

/** True if the review's own program, which shares nothing with Faultline's harness, fails in the same function. */
async function reproduces(source: ReviewedPackage, review: Review, scratch: string): Promise<boolean> {
  if (!review.reproducer) return false;
  const flags = ["-g", `-fsanitize=address,${UNDEFINED_CHECKS.join(",")}`];
  const build = await buildLibrary({ tree: await treeOf(source), scratch, library: source, flags });
  const program = await linkHarness(build, [benchFile("reproducers", review.reproducer)]);
  const env = { ASAN_OPTIONS: "handle_abort=1", UBSAN_OPTIONS: "print_stacktrace=1" };
  const { stderr } = await execa(program, { cwd: scratch, env, reject: false, timeout: 60_000 });
  return new RegExp(String.raw`#\d+ 0x\w+ in .*\b${review.function.split("::").at(-1)}\b`).test(stderr);
}

async function fuzzEntries(source: ReviewedPackage, scratch: string): Promise<void> {
  const workspace = await workspaceOf(source, scratch);
  for (const entry of source.entries ?? []) {
    const { findings } = await fuzzCommand(workspace, [...entry, `--time=${SECONDS}`, "--seed=1", "--keep-going"]);
    await recordConfirmed(`precision ${source.name} ${entry.join(" ")}`, source, findings);
  }
}

async function isReal(library: string, finding: RunRecord["findings"][number]): Promise<boolean> {
  const source = REVIEWED.find(({ name }) => name === library);
  const review = source?.reviews.find(({ kind, function: name }) => kind === finding.kind && name === finding.function);
  return source !== undefined && review !== undefined && inScratch((scratch) => reproduces(source, review, scratch));
}

const benchmark: Benchmark = async () => {
  for (const source of chosen(REVIEWED)) if (source.entries) await inScratch((scratch) => fuzzEntries(source, scratch));
  const records = await readRecords();
  const judged = new Map<string, boolean>();
  for (const { library, findings } of records) {
    for (const finding of findings) {
      const name = `${library}: ${finding.kind} in ${finding.function}`;
      if (!judged.has(name)) judged.set(name, await isReal(library, finding));
    }
  }
  console.error(judged);
  const doubtful = [...judged].flatMap(([name, real]) => (real ? [] : `not ${name}`));
  const real = judged.size - doubtful.length;
  const parts = new Set(records.map(({ run }) => run.split(" ")[0]));
  const detail = [
    `${real} of ${judged.size}, from ${records.length} runs of ${[...parts].join(", ")}`,
    ...doubtful,
  ].join("; ");
  const measure = "Confirmed findings that are real";
  return [{ measure, value: (100 * real) / Math.max(1, judged.size), unit: "%", target: { atLeast: 95 }, detail }];
};
export default benchmark;
