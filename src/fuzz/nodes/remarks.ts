import type { Job } from "../job";
import type { Crash, Harness } from "../languages/language";
import type { FuzzState } from "../state";
import { describeSite } from "../wording";
import { recordFinding, withFinding } from "./record-finding";

/** Code with more than this has a habit, and one more example of it would only delay the search for memory errors. */
const MOST_FINDINGS = 10;

type Recorded = Pick<FuzzState, "findings" | "known" | "notes">;

/** Triages leaks and undefined behaviour by rule, and saves their findings. The run goes on whatever they are. */
export async function recordRemarks(
  job: Job,
  state: Recorded,
  harness: Harness,
  remarks: readonly Crash[],
): Promise<Recorded> {
  const { subject } = job;
  let { findings, known, notes } = state;
  for (const remark of remarks) {
    const { site } = remark;
    const isReported = findings.some(({ file, line }) => file === site?.file && line === site.line);
    if (!site || isReported || known.includes(remark.signature)) continue;
    if (findings.length >= MOST_FINDINGS) {
      const note = `Leaks and undefined behaviour are no longer recorded after ${MOST_FINDINGS} findings. Fix some, and fuzz again.`;
      return { findings, known, notes: [...notes, note] };
    }
    const crash = await subject.minimise({ harness, crash: remark });
    if (!crash || (await subject.blame({ harness, crash })).fault === "harness") continue;
    const reach = await subject.reach({ harness, crash });
    if (reach.excuse === "harness") continue;
    known = [...known, remark.signature];
    if (reach.excuse === "number") {
      const note = `Some values of the numeric arguments cause ${crash.kind} in ${describeSite(site)}. That is no finding, since callers may never pass them.`;
      notes = [...notes, note];
    } else {
      findings = withFinding(findings, await recordFinding(job, { harness, crash }, reach));
    }
  }
  return { findings, known, notes };
}
