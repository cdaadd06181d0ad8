// Of the findings that Faultline confirms in unchanged libraries, how many are real. One that has no review counts against it.
import { execa } from "execa";
import { UNDEFINED_CHECKS } from "../../src/fuzz/languages/c/engine/instrumentation";
import type { Finding } from "../../src/protocol/findings";
import type { Benchmark } from "../figures";
import { buildLibrary, linkHarness } from "./support/by-hand";
import { describe, fuzzCommand, isConfirmed } from "./support/command";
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

async function judge(source: ReviewedPackage, scratch: string): Promise<{ name: string; isReal: boolean }[]> {
  const workspace = await workspaceOf(source, scratch);
  const confirmed = new Map<string, Finding>();
  for (const entry of source.entries) {
    const { findings } = await fuzzCommand(workspace, [...entry, `--time=${SECONDS}`, "--seed=1", "--keep-going"]);
    for (const finding of findings.filter(isConfirmed)) confirmed.set(finding.dir, finding);
  }
  const judged = [];
  for (const finding of confirmed.values()) {
    const review = source.reviews.find(
      ({ kind, function: name }) => kind === finding.kind && name === finding.function,
    );
    const isReal = review !== undefined && (await reproduces(source, review, scratch));
    judged.push({ name: `${source.name}: ${describe(finding)}${review ? "" : " (not reviewed)"}`, isReal });
    console.error(judged.at(-1));
  }
  return judged;
}

const benchmark: Benchmark = async () => {
  const judged = [];
  for (const source of chosen(REVIEWED)) judged.push(...(await inScratch((scratch) => judge(source, scratch))));
  const doubtful = judged.filter(({ isReal }) => !isReal).map(({ name }) => name);
  const real = judged.length - doubtful.length;
  const detail = [`${real} of ${judged.length}`, ...doubtful].join("; ");
  const measure = "Confirmed findings that are real";
  return [{ measure, value: (100 * real) / Math.max(1, judged.length), unit: "%", target: { atLeast: 95 }, detail }];
};
export default benchmark;
