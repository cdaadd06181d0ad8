// A campaign on a whole source tree, with no function named, no model and nothing cached, must confirm a released bug.
import type { Benchmark, Figure } from "../figures";
import { describe, fuzzCommand, isConfirmed, replayCommand } from "./support/command";
import { libraryNamed } from "./support/libraries";
import { inScratch, workspaceOf } from "./support/trees";

const MOST_SECONDS = 120;

const benchmark: Benchmark = () =>
  inScratch(async (scratch): Promise<Figure[]> => {
    const md4c = libraryNamed("md4c");
    const workspace = await workspaceOf(md4c, scratch);
    const start = performance.now();
    const confirmedAt = new Map<string, number>();
    const { report, ms } = await fuzzCommand(workspace, [".", "--seed=1"], {
      stopAt(finding) {
        if (isConfirmed(finding) && !confirmedAt.has(finding.dir))
          confirmedAt.set(finding.dir, performance.now() - start);
        return false;
      },
    });
    const findings = report?.findings ?? [];
    const overflow = findings.find(
      (finding) =>
        isConfirmed(finding) &&
        finding.kind === "heap-buffer-overflow" &&
        md4c.faultyFunctions.includes(finding.function ?? ""),
    );
    const shownAt =
      overflow && (await replayCommand(workspace, overflow)) === 1 ? confirmedAt.get(overflow.dir) : undefined;
    const target = { atMost: MOST_SECONDS };
    return [
      {
        measure: "Campaign on md4c: from the command's start to a confirmed overflow",
        value: (shownAt ?? Number.POSITIVE_INFINITY) / 1000,
        unit: "s",
        target,
        detail: overflow ? `${describe(overflow)}, through ${report?.target.function}` : "not found",
      },
      {
        measure: "Campaign on md4c: the whole command",
        value: ms / 1000,
        unit: "s",
        target,
        detail: findings.map(describe).join("; "),
      },
    ];
  });
export default benchmark;
