import type { SourceLine } from "../design/design";
import { readIfPresent } from "../files/find";
import type { Job } from "../job";
import { waiverOfLine } from "../waivers/waivers";

/** A line that no test ran. `reachable` lines ran under Faultline's own stimulus, so no `reason` is accepted for them. */
export type UncoveredLine = SourceLine & { reachable: boolean; waived: boolean; reason?: string };

const ENTRY = /^\s*[-*]\s+`?(.+?):(\d+)(?:\s*-\s*(\d+))?`?:?\s+(\S.*)$/gm;

/** Joins the lines that no test ran with the reasons given for them in {OUT}/uncovered.md. */
export async function explainUncovered(
  job: Job,
  uncovered: SourceLine[],
): Promise<{ file: string; lines: UncoveredLine[] }> {
  const file = `${job.design.outDir}/uncovered.md`;
  const entries = [...((await readIfPresent(job.run.workspace, file)) ?? "").matchAll(ENTRY)];
  const key = (place: SourceLine) => `${place.file}:${place.line}`;
  const random = job.structural?.coverage;
  const neverRun = new Set(random?.uncovered.map(key));

  const lines = uncovered.map((place): UncoveredLine => {
    const reachable = random !== undefined && !neverRun.has(key(place));
    const reason = entries.find(
      ([, name = "", first, last = first]) =>
        namesFile(name, place.file) && Number(first) <= place.line && place.line <= Number(last),
    )?.[4];
    const waived = waiverOfLine(job.waivers, place) !== undefined;
    return { ...place, reachable, waived, ...(reason === undefined || reachable ? {} : { reason: reason.trim() }) };
  });
  return { file, lines };
}

/** Whether `name` is `file`, or its last segments. */
export function namesFile(name: string, file: string): boolean {
  return `/${file}`.endsWith(`/${name.replace(/^\.\//, "")}`);
}
