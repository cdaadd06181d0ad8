import type { Mutation } from "../../protocol/grade";
import type { Prepared } from "./prepare";
import type { Verdict } from "./simulate";

export type MutationRun = Mutation & {
  /** How the mutants were chosen and judged, one sentence each, for a report. */
  notes: string[];
  /** Tests that failed with no mutant active, and so killed none. */
  unreliable: { test: string; reason: string }[];
};

export function kills({ status }: Verdict): boolean {
  return status === "check" || status === "hang";
}

/** Counts the kills. `verdicts` holds a list for each of the mutants, from reliable tests only. */
export function score({ mutants, counts }: Prepared, verdicts: Verdict[][]): Omit<MutationRun, "unreliable"> {
  const survivors = mutants.flatMap(({ id, file, line, change, diff }, number) => {
    const own = verdicts[number] ?? [];
    const changedOutputs = [...new Set(own.flatMap(({ changed }) => changed))].sort();
    return own.some(kills) ? [] : [{ id, file, line, change, diff, changedOutputs }];
  });
  const inert = counts.written - counts.uncompiled - counts.viable;
  const hangs = verdicts.filter((own) => own.find(kills)?.status === "hang").length;
  const notes = [
    counts.viable > mutants.length &&
      `${mutants.length} of ${counts.viable} mutants were run: those with the lowest ids, which are hashes.`,
    inert > 0 && `Not counted, as the compiler shows them to be unelaborated or unable to reach an output: ${inert}.`,
    counts.uncompiled > 0 && `Not counted, as they do not compile: ${counts.uncompiled}.`,
    hangs > 0 && `Killed by making a test hang: ${hangs}.`,
    survivors.length > 0 && "Equivalence is not otherwise proved, so a survivor may be one that no test can kill.",
  ];
  return {
    killed: mutants.length - survivors.length,
    total: mutants.length,
    survivors,
    notes: notes.filter((note) => typeof note === "string"),
  };
}
