import { reachesGate } from "../../protocol/grade";
import type { MutationScore } from "../../protocol/verify";
import type { Job } from "../job";
import { runMutation } from "../mutation/run";
import type { TestRun } from "../simulators/results";
import { waiverOfFinding, waiverOfSurvivor } from "../waivers/waivers";
import type { Bug } from "./bugs";
import { folderOfBug } from "./findings";

/** `notes` say how the mutants were chosen and judged. */
export type MutationEvidence = MutationScore & { notes: string[] };

/** Scores the tests of a run that simulate the design and pass. Survivors that the user has waived are not counted. */
export async function scoreMutation({ run, design, waivers }: Job, { tests }: TestRun): Promise<MutationEvidence> {
  const passing = tests.filter(({ status, simulated }) => status === "passed" && simulated).map(({ id }) => id);
  const { killed, total, survivors, notes, unreliable } = await runMutation(run, design, {
    tests: passing,
    onProgress: (current, all) =>
      run.stream.put("mutation", { type: "progress", message: "Testing mutants", current, total: all }),
  });
  const waived = survivors.filter((survivor) => waiverOfSurvivor(waivers, survivor));
  return {
    killed,
    total: total - waived.length,
    survivors: survivors.filter((survivor) => !waived.includes(survivor)),
    waived,
    gate: run.settings.verify.mutationGate,
    notes: [
      ...notes,
      ...unreliable.map(({ test, reason }) => `${test} kills nothing, since it also failed with no mutant: ${reason}`),
    ],
  };
}

/**
 * Whether the gate must wait. A test that fails on a bug can kill nothing, and one bug may fail every strong test.
 * Nothing is signed off meanwhile, since a bug that stands keeps the outcome from being clean.
 */
export function waitsForFix(job: Job, bugs: Bug[]): boolean {
  return bugs.some((bug) => !waiverOfFinding(job.waivers, { dir: folderOfBug(job, bug) }));
}

export function describeScore({ killed, total, waived }: MutationScore): string {
  const share = total === 0 ? "" : ` (${Math.floor((100 * killed) / total)}%)`;
  return `${killed} of ${total} mutants${share}${waived.length > 0 ? `, with ${waived.length} more waived` : ""}`;
}

export function shortfallOf(score: MutationScore): string | undefined {
  return reachesGate(score, score.gate)
    ? undefined
    : `The tests kill ${describeScore(score)}, and the gate is ${score.gate}%.`;
}
