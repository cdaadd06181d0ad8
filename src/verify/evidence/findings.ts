import type { Finding } from "../../protocol/findings";
import { findingFolder } from "../../run/findings";
import { suspectLines } from "../design/suspects";
import type { Job } from "../job";
import type { TestResult } from "../simulators/results";
import { saveAlarm } from "../structural/evidence";
import type { Alarm } from "../structural/verdicts";
import type { Bug } from "./bugs";
import { doubtAbout } from "./objections";

const KIND = "specification-mismatch";
/** Below this, the record's own author doubts that the specification forbids the behaviour. */
const MIN_CONFIDENCE = 50;

/** Saves a bug as a finding at the line that its record blames, with the first sound test that it cites. */
export async function saveBug({ run, design, specification }: Job, bug: Bug): Promise<Finding> {
  const { record, location } = bug;
  const test = (bug.failures.find((each) => !doubtAbout(each, record.quote)) ?? bug.failures[0]) as TestResult;
  const doubt = doubtAboutRecord(record) ?? doubtAbout(test, record.quote);
  const repeated = `${test.id} fails again on a fresh run`;
  const drivers = test.failure?.signal ? await suspectLines(run, design, test.failure.signal) : [];

  const alarm: Alarm = {
    kind: KIND,
    verdict: doubt ? "unconfirmed" : "confirmed",
    identity: record.name,
    message: record.summary,
    reason: doubt ? `${repeated}, but ${doubt}.` : `${repeated}, against "${record.quote}" in ${specification.label}.`,
    suspects: [location, ...drivers.filter(({ file, line }) => file !== location.file || line !== location.line)],
  };
  return saveAlarm(run, design, alarm, test);
}

/** Where `saveBug` puts it. */
export function folderOfBug({ run, design }: Job, { record }: Pick<Bug, "record">): string {
  return run.workspace.relative(findingFolder(run, KIND, `${design.file}\0${design.top}\0${record.name}`));
}

function doubtAboutRecord({ quote, confidence }: Bug["record"]): string | undefined {
  if (quote === undefined) return "no statement of a specification forbids what it shows";
  if (confidence < MIN_CONFIDENCE) return `the model is only ${confidence}% sure that the specification forbids it`;
  return undefined;
}
