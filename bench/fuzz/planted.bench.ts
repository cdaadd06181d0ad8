// Plants one bug at a time. It counts as found if a confirmed finding replays with the bug, and not without it.
import { readFile } from "node:fs/promises";
import path from "node:path";
import { globSync } from "tinyglobby";
import type { Finding } from "../../src/protocol/findings";
import type { Benchmark } from "../figures";
import { buildLibrary, COVERAGE_FLAGS, coverageOf, fuzzByHand, linkHarness } from "./support/by-hand";
import { describe, fuzzCommand, isConfirmed, replayCommand } from "./support/command";
import { recordConfirmed } from "./support/confirmed";
import { chosen, LIBRARIES, type Library } from "./support/libraries";
import { PLANTED_BUGS, type PlantedBug } from "./support/planted-bugs";
import { writeStartingPoint } from "./support/starting-point";
import { applyEdit, forgetRuns, inScratch, locate, treeOf, workspaceOf } from "./support/trees";

const SECONDS = 60;
const REACH_SECONDS = 5;

/** The bugs whose line the maintainers' harness runs, in a short run from their own corpus or test images. */
async function reachedByMaintainers(library: Library, bugs: readonly PlantedBug[], scratch: string) {
  const tree = await treeOf(library);
  const corpus = path.join(scratch, "corpus");
  const own = globSync(["**/*fuzz*/**/test*", "**/{fuzz-input,data_fuzz_parse}/*", "tests/images/*.png"], {
    cwd: tree,
  });
  const samples = await Promise.all(own.map((file) => readFile(path.join(tree, file))));
  const flag = writeStartingPoint({ samples, dictionary: "" }, library.framing, corpus);
  const flags = [...COVERAGE_FLAGS, "-fsanitize=fuzzer-no-link"];
  const build = await buildLibrary({ tree, scratch, library, flags });
  const program = await linkHarness(build, library.harness);
  await fuzzByHand(program, corpus, { seconds: REACH_SECONDS, seed: 1, args: [flag, "-use_value_profile=1"] });
  const { reaches } = await coverageOf(build, program, corpus);
  const lines = await Promise.all(bugs.map((bug) => locate(tree, bug)));
  return bugs.filter(({ file }, index) => reaches(file, lines[index]?.line ?? 0));
}

async function isFound(library: Library, bug: PlantedBug, workspace: string): Promise<boolean> {
  await forgetRuns(workspace);
  const restore = await applyEdit(workspace, bug);
  const isNew = (finding: Finding) =>
    isConfirmed(finding) &&
    !(/buffer-overflow|index/.test(finding.kind) && library.faultyFunctions.includes(finding.function ?? ""));
  const args = [library.entry.file, library.entry.function, `--time=${SECONDS}`, "--seed=1", "--keep-going"];
  const { findings, fuzzedSeconds, ms } = await fuzzCommand(workspace, args, { stopAt: isNew });
  const finding = findings.find(isNew);
  const isPresent = finding !== undefined && (await replayCommand(workspace, finding)) === 1;
  await restore();
  const found = isPresent && (await replayCommand(workspace, finding)) === 0;
  // What is still there with the planted bug taken out is the library's own, or a false alarm.
  const others: Finding[] = [];
  for (const other of findings.filter((one) => isConfirmed(one) && !(found && one === finding)))
    if ((await replayCommand(workspace, other)) !== 0) others.push(other);
  await recordConfirmed(`planted ${bug.name}`, library, others);
  console.error(bug.name, found, `${fuzzedSeconds} s of fuzzing, ${Math.round(ms / 1000)} s`, findings.map(describe));
  return found;
}

const benchmark: Benchmark = async () => {
  const bugs = chosen(PLANTED_BUGS);
  const [found, reached] = [new Set<PlantedBug>(), new Set<PlantedBug>()];
  for (const library of LIBRARIES) {
    const own = bugs.filter(({ name }) => name.startsWith(`${library.name}:`));
    if (own.length === 0) continue;
    await inScratch(async (scratch) => {
      const workspace = await workspaceOf(library, scratch);
      for (const bug of own) if (await isFound(library, bug, workspace)) found.add(bug);
      for (const bug of await reachedByMaintainers(library, own, scratch)) reached.add(bug);
    });
  }
  const share = (among: Set<PlantedBug>) => ({
    value: (100 * among.size) / bugs.length,
    unit: "%",
    detail: [
      `${among.size} of ${bugs.length}`,
      ...bugs.flatMap((bug) => (among.has(bug) ? [] : `not ${bug.name}`)),
    ].join("; "),
  });
  return [
    { measure: `Planted bugs confirmed in ${SECONDS} s of fuzzing`, ...share(found), target: { atLeast: 80 } },
    { measure: "Their lines that the maintainers' harness runs", ...share(reached) },
  ];
};
export default benchmark;
