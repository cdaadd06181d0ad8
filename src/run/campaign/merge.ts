import type { Row } from "../../protocol/campaign";
import type { Finding } from "../../protocol/findings";

/** A finding, and the position of the row that came upon it. */
export interface Sighting {
  row: number;
  finding: Finding;
}

function isSameFault(a: Finding, b: Finding): boolean {
  // A hang is stopped at whichever line of its loop it happens to be.
  const isSamePlace = a.kind === "timeout" ? a.function === b.function : a.line === b.line;
  return a.kind === b.kind && a.file === b.file && isSamePlace;
}

/**
 * One finding for each fault, confirmed ones first. Of those that different rows have of one kind and place, the first
 * that is confirmed stands for all. Within a row they stay apart, as two outputs on one line do.
 */
export function mergeFindings(sightings: readonly Sighting[]): Finding[] {
  // A folder holds what was last written to it.
  const latest = new Map(sightings.map(({ finding }) => [finding.dir, finding]));
  const current = sightings.map(({ row, finding }) => ({ row, finding: latest.get(finding.dir) ?? finding }));
  const kept: Sighting[] = [];
  for (const next of current.sort((a, b) => a.finding.verdict.localeCompare(b.finding.verdict))) {
    const isKnown = kept.some(
      ({ row, finding }) =>
        finding.dir === next.finding.dir || (row !== next.row && isSameFault(finding, next.finding)),
    );
    if (!isKnown) kept.push(next);
  }
  return kept.map(({ finding }) => finding);
}

/** A row, with each of its findings replaced by the merged one that stands for it. */
export function withMerged<R extends Row>(row: R, merged: readonly Finding[]): R {
  const standing = row.findings.flatMap(
    (own) => merged.find(({ dir }) => dir === own.dir) ?? merged.find((other) => isSameFault(own, other)) ?? [],
  );
  return { ...row, findings: [...new Set(standing)] };
}
