import type { Finding } from "../../protocol/findings";
import { codeBlock, escapeMarkdown, inlineCode } from "../../protocol/markdown";
import type { Waveform } from "../../protocol/pictures";
import { readEvidence } from "../evidence/stored-finding";
import { quoteIfNeeded } from "../stages/placeholders";
import { waveformAround } from "../waveform/around-failure";
import { drawAsText } from "../waveform/text";
import { join, list, place } from "./blocks";
import type { Work } from "./conclusion";

/** A finding as it is stored, with the waveform that its text draws. */
export async function describeFinding(
  finding: Finding,
  { job, evidence }: Work,
): Promise<{ text: string; waveform: Waveform | undefined }> {
  const { workspace } = job.run;
  const stored = await readEvidence(workspace, finding.dir);
  const { test, seed, signal, expected, actual, timeNs, suspects } = stored;
  const waveform = await waveformAround(workspace, job.design, finding.dir, stored);
  const bug = evidence?.bugs.find((each) => each.finding === finding)?.bug;
  const message = bug?.failures.find(({ id }) => id === test)?.failure?.message;
  const text = join([
    `### ${escapeMarkdown(finding.kind)} at ${inlineCode(place(finding))} (${finding.verdict})`,
    escapeMarkdown(finding.message),
    finding.reason && escapeMarkdown(finding.reason),
    bug && `The cause and the line are the model's reading: ${escapeMarkdown(bug.record.cause)}`,
    list([
      `Test: ${inlineCode(test)}, seed ${seed}${timeNs === undefined ? "" : `, at ${timeNs} ns`}`,
      signal
        ? `${inlineCode(signal)}: ${escapeMarkdown(`expected ${expected}, actual ${actual}`)}`
        : message && escapeMarkdown(message),
      `Suspect lines: ${suspects.map((each) => inlineCode(place(each))).join(", ")}`,
      `Evidence: ${inlineCode(finding.dir)}`,
    ]),
    waveform && codeBlock(drawAsText(waveform), "waveform"),
    "To see it again, with Faultline or with pytest alone:",
    codeBlock(`faultline replay ${quoteIfNeeded(finding.dir)}\n${stored.reproduce}`, "sh"),
  ]);
  return { text, waveform };
}
