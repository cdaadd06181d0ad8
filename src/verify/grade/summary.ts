import type { GradeReport } from "../../protocol/grade";
import { escapeMarkdown, inlineCode } from "../../protocol/markdown";
import { describeSurvivor } from "../mutation/describe";

const SURVIVORS_SHOWN = 40;

/** A grade as Markdown. The score comes last, where a terminal leaves the eye. */
export function summariseGrade(top: string, report: GradeReport): string {
  const { tests, failures, coverage, mutation, notes } = report;
  // With no test to kill them, the survivors say nothing. Those that need only a check are the cheapest to kill.
  const survivors = (tests.passed > 0 ? mutation.survivors : []).toSorted(
    (a, b) => Number(b.changedOutputs.length > 0) - Number(a.changedOutputs.length > 0),
  );
  const unshown = survivors.length - SURVIVORS_SHOWN;
  const failed = failures.map(
    ({ test, message }) =>
      `- ${inlineCode(test)} fails on the design as it is, so it kills nothing: ${escapeMarkdown(message)}`,
  );
  return [
    ...survivors.slice(0, SURVIVORS_SHOWN).map(describeSurvivor),
    unshown > 0 && `${unshown} more survivors are in the output of ${inlineCode("faultline grade --json")}.`,
    [...failed, ...notes.map((note) => `- ${escapeMarkdown(note)}`)].join("\n"),
    `Tests: ${tests.passed} passed, ${tests.failed} failed. Lines run: ${coverage.lines.covered} of ${coverage.lines.total}.`,
    verdictOn(inlineCode(top), report),
    tests.failed > 0 &&
      `**${tests.failed} of the tests ${tests.failed === 1 ? "fails" : "fail"} on the design as it is.** Whatever the score, the design or the test is wrong.`,
  ]
    .filter(Boolean)
    .join("\n\n");
}

function verdictOn(top: string, { mutation: { killed, total }, gate, passed }: GradeReport): string {
  if (total === 0) return `${top} has no logic to mutate, so its tests cannot be graded.`;
  const percent = Math.floor((1000 * killed) / total) / 10;
  const standing = passed
    ? `which reaches the gate of ${gate}%. That shows that they are sensitive, not that they are right`
    : `below the gate of ${gate}%`;
  return `The tests killed ${killed} of ${total} mutants of ${top} (${percent}%), ${standing}.`;
}
