import type { Conclusion, Work } from "./conclusion";
import { renderPage } from "./html";
import { renderReport } from "./markdown";
import { pageOf, REPORT_NAMES } from "./names";

/** Writes the report and its page, notes what they are about, and returns the report's path. */
export async function writeReport(work: Work, conclusion: Conclusion): Promise<string> {
  const { design, files, record, subject } = work.job;
  const report = `${design.outDir}/${REPORT_NAMES[conclusion.scope]}`;
  const { markdown, waveforms } = await renderReport(work, conclusion);
  await files.write(report, markdown);
  await files.write(pageOf(report), renderPage(`Verification of ${design.top}`, markdown, waveforms));
  record.reports[conclusion.scope] = subject;
  if (conclusion.mutation) record.survivors = conclusion.mutation.survivors.map(({ id }) => id);
  await record.save();
  return report;
}
