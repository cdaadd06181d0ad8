// Of the findings that this part and the last runs of the others confirmed in unchanged libraries, how many are real.
// One that has no review counts against it.
import path from "node:path";
import { execa } from "execa";
import { globSync } from "tinyglobby";
import { UNDEFINED_CHECKS } from "../../src/fuzz/languages/c/engine/instrumentation";
import type { Benchmark } from "../figures";
import { type Build, buildLibrary, linkHarness } from "./support/by-hand";
import { fuzzCommand } from "./support/command";
import { type RunRecord, readRecords, recordConfirmed } from "./support/confirmed";
import { chosen } from "./support/libraries";
import { REVIEWED, type Review, type ReviewedPackage } from "./support/reviews";
import { benchFile, inScratch, treeOf, workspaceOf } from "./support/trees";

const SECONDS = 15;

/** True if the review's own program, which shares nothing with Faultline's harness, fails in the same function. */
async function reproduces(build: Build, review: Review): Promise<boolean> {
  if (!review.reproducer) return false;
  const program = await linkHarness(build, [benchFile("reproducers", review.reproducer)]);
  const env = { ASAN_OPTIONS: "handle_abort=1", UBSAN_OPTIONS: "print_stacktrace=1" };
  const { stderr } = await execa(program, { cwd: build.scratch, env, reject: false, timeout: 60_000 });
  return new RegExp(String.raw`#\d+ 0x\w+ in .*\b${review.function.split("::").at(-1)}\b`).test(stderr);
}

async function fuzzEntries(source: ReviewedPackage, scratch: string): Promise<void> {
  const workspace = await workspaceOf(source, scratch);
  for (const entry of source.entries ?? []) {
    const { findings } = await fuzzCommand(workspace, [...entry, `--time=${SECONDS}`, "--seed=1", "--keep-going"]);
    await recordConfirmed(`precision ${source.name} ${entry.join(" ")}`, source, findings);
  }
}

/** Whether each faulting function of one library has a real bug, by a name for the finding. */
async function judge(name: string, findings: RunRecord["findings"], scratch: string): Promise<Map<string, boolean>> {
  const source = REVIEWED.find((reviewed) => reviewed.name === name);
  const build = async (library: ReviewedPackage) => {
    const tree = await treeOf(library);
    const flags = ["-g", `-fsanitize=address,${UNDEFINED_CHECKS.join(",")}`];
    const sources = globSync(library.sources, { cwd: tree });
    if (library.flex) {
      const lexer = path.join(scratch, "lexer.c");
      await execa("flex", ["-o", lexer, ...library.flex], { cwd: tree });
      sources.push(lexer);
    }
    return buildLibrary({ tree, scratch, library: { ...library, sources }, flags });
  };
  const built = source && (await build(source));
  const judged = new Map<string, boolean>();
  for (const { kind, function: at } of findings) {
    // A hang is stopped wherever it happens to be.
    const review = source?.reviews.find((one) => one.kind === kind && (one.function === at || kind === "timeout"));
    const label = `${name}: ${kind} in ${review?.function ?? at}`;
    if (!judged.has(label)) judged.set(label, Boolean(built && review && (await reproduces(built, review))));
  }
  return judged;
}

const benchmark: Benchmark = async () => {
  for (const source of chosen(REVIEWED)) if (source.entries) await inScratch((scratch) => fuzzEntries(source, scratch));
  const records = await readRecords();
  const judged = new Map<string, boolean>();
  for (const name of new Set(records.filter(({ findings }) => findings.length > 0).map(({ library }) => library))) {
    const findings = records.flatMap((record) => (record.library === name ? record.findings : []));
    for (const verdict of await inScratch((scratch) => judge(name, findings, scratch))) judged.set(...verdict);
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
