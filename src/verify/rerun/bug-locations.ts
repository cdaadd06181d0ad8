import { AnchoredText } from "../../workspace/anchors";
import { bugsFile, rtlFileNamed } from "../evidence/bugs";
import { readIfPresent } from "../files/find";
import type { Job } from "../job";
import { parseBugRecords, withLocation } from "../tags/bug-records";

/**
 * Returns bugs.md with each Location moved to where its code has gone since the last call, and notes the code round
 * each for the next. A Location that somebody has rewritten meanwhile is taken as it is.
 */
export async function followLocations(job: Job): Promise<string> {
  const { workspace } = job.run;
  let markdown = (await readIfPresent(workspace, bugsFile(job))) ?? "";
  const noted = new Map(Object.entries(job.record.locations));
  job.record.locations = {};
  for (const record of parseBugRecords(markdown).records) {
    const file = rtlFileNamed(job, record.location.file);
    const source = file && (await readIfPresent(workspace, file));
    if (!source) continue;
    const text = new AnchoredText(source);
    const before = noted.get(record.name);
    const isAsNoted = before?.file === file && before?.line === record.location.line;
    const line = isAsNoted ? text.findAgain(before) : record.location.line;
    markdown = withLocation(markdown, record, line);
    job.record.locations[record.name] = { file, line, around: text.around(line) };
  }
  await job.record.save();
  return markdown;
}
