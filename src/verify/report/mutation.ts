import { codeBlock, escapeMarkdown, inlineCode } from "../../protocol/markdown";
import { readClaims } from "../checkers/mutation";
import { describeScore, shortfallOf } from "../evidence/mutation";
import { describeSurvivor } from "../mutation/describe";
import { quoteIfNeeded } from "../stages/placeholders";
import { waiverFile } from "../waivers/waiver-file";
import { type PlacedWaiver, waiverOfFinding, waiverOfLine, waiverOfSurvivor } from "../waivers/waivers";
import { type Block, join, list, place, table } from "./blocks";
import type { Conclusion, Work } from "./conclusion";

const MEANING =
  "A mutant is the design with one small fault planted in it. It is killed if a test that passes on the real design " +
  "fails or hangs on it. The score shows that the tests are sensitive, not that they are right: tests that expect the " +
  "wrong behaviour kill mutants too, and logic that is missing has no mutants.";
const EQUIVALENTS =
  "Every survivor counts against the score, even one that is equivalent to the design, until you waive it:";

export async function describeMutation({ job, evidence }: Work): Promise<Block[]> {
  const score = evidence?.mutation;
  if (!score) return [];
  const claims = await readClaims(job, score.survivors);
  const standing = !shortfallOf(score)
    ? "which they reach"
    : evidence.waitsForFix
      ? "which they miss. Failing tests kill nothing, so the gate waits until the bugs above are fixed"
      : "which they miss";
  return [
    `The tests kill ${describeScore(score)}. The gate is ${score.gate}%, ${standing}.`,
    MEANING,
    list(score.notes.map(escapeMarkdown)),
    EQUIVALENTS,
    codeBlock(`faultline waive ${quoteIfNeeded(job.design.outDir)} ID --reason "why no test can kill it"`, "sh"),
    score.survivors.length > 0 && "### Survivors",
    ...score.survivors.map((survivor) => {
      const claim = claims.get(survivor.id);
      return join([
        describeSurvivor(survivor),
        claim && `The model's explanation, not verified: ${escapeMarkdown(claim)}`,
      ]);
    }),
  ];
}

export function describeWaivers({ job, evidence }: Work, { waivedFindings }: Conclusion): Block[] {
  const { waivers, design } = job;
  const effectsOf = (waiver: PlacedWaiver): string[] => [
    ...(evidence?.mutation?.waived ?? [])
      .filter((survivor) => waiverOfSurvivor(waivers, survivor) === waiver)
      .map((survivor) => `${place(survivor)}: ${survivor.change}`),
    ...(evidence?.uncovered ?? [])
      .filter((line) => waiverOfLine(waivers, line) === waiver)
      .map((line) => `${place(line)} is not run`),
    ...waivedFindings
      .filter((finding) => waiverOfFinding(waivers, finding) === waiver)
      .map((finding) => `${finding.verdict} at ${place(finding)}: ${finding.message}`),
  ];
  const rows = waivers
    .toReversed()
    .map((waiver) => [
      `${waiver.kind} ${waiver.target}`,
      waiver.reason,
      effectsOf(waiver).join("; ") || "nothing in this run",
    ]);
  if (rows.length === 0) return [];
  return [`From ${inlineCode(waiverFile(design.outDir))}:`, table(["Waiver", "Reason", "What it excuses"], rows)];
}
