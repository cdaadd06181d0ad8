// A campaign on a whole source tree, with no function named, no model and nothing cached, must confirm a released bug.
// Its peer is a run that is told which function to fuzz.
import type { Finding } from "../../src/protocol/findings";
import type { Benchmark, Figure } from "../figures";
import { median } from "../statistics";
import { describe, fuzzCommand, isConfirmed, replayCommand } from "./support/command";
import { libraryNamed } from "./support/libraries";
import { inScratch, workspaceOf } from "./support/trees";

const MOST_SECONDS = 120;
const SEEDS = [1, 2, 3];
const MD4C = libraryNamed("md4c");

function isOverflow(finding: Finding): boolean {
  const isKnown = MD4C.faultyFunctions.includes(finding.function ?? "");
  return isConfirmed(finding) && finding.kind === "heap-buffer-overflow" && isKnown;
}

/** The seconds until the overflow is shown, if it then replays, and until the command ends. */
function timeToOverflow(args: readonly string[], seed: number) {
  return inScratch(async (scratch) => {
    const workspace = await workspaceOf(MD4C, scratch);
    const start = performance.now();
    let first: { finding: Finding; seconds: number } | undefined;
    const { ms } = await fuzzCommand(workspace, [...args, `--seed=${seed}`], {
      stopAt(finding) {
        if (isOverflow(finding)) first ??= { finding, seconds: (performance.now() - start) / 1000 };
        return false;
      },
    });
    const shown = first && (await replayCommand(workspace, first.finding)) === 1 ? first : undefined;
    const what = shown ? describe(shown.finding) : "not found";
    return { found: shown?.seconds ?? Number.POSITIVE_INFINITY, whole: ms / 1000, what };
  });
}

const benchmark: Benchmark = async (): Promise<Figure[]> => {
  const runs = [];
  for (const seed of SEEDS) {
    const campaign = await timeToOverflow(["."], seed);
    runs.push({ ...campaign, named: (await timeToOverflow([MD4C.entry.file, MD4C.entry.function], seed)).found });
  }
  const found = runs.map((run) => run.found);
  const whole = runs.map((run) => run.whole);
  const named = runs.map((run) => run.named);
  const listed = (seconds: readonly number[]) => `${seconds.map((each) => each.toFixed(1)).join(", ")} s`;
  const target = { atMost: MOST_SECONDS };
  return [
    {
      measure: "Campaign on md4c: from the command's start to a confirmed overflow, slowest seed",
      value: Math.max(...found),
      unit: "s",
      target,
      detail: `${listed(found)}; ${[...new Set(runs.map(({ what }) => what))].join("; ")}`,
    },
    {
      measure: "The same against a run that names the function, medians",
      value: median(found) / median(named),
      unit: "×",
      detail: `named: ${listed(named)}`,
    },
    {
      measure: "The whole campaign, slowest seed",
      value: Math.max(...whole),
      unit: "s",
      target,
      detail: listed(whole),
    },
  ];
};
export default benchmark;
