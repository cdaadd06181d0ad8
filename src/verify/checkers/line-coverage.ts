import { z } from "zod";
import { codeOn } from "../evidence/source-lines";
import { explainUncovered } from "../evidence/uncovered";
import { defineChecker, pass, refuse } from "./checker";

/**
 * The tests run enough of the design's lines. Real designs have lines that cannot run with the given parameters, so
 * a line may be explained instead, unless Faultline's own random stimulus has run it.
 */
export const lineCoverageChecker = defineChecker({
  name: "LineCoverageChecker",
  args: z.strictObject({ min_line_coverage: z.number().min(0).max(100).default(95) }),
  async check({ min_line_coverage: goal }, { job, evidence }) {
    if (job.design.simulator === "icarus") return pass("Line coverage is not measured on Icarus.");
    const { coverage } = await evidence.allTests();
    if (!coverage) return refuse(`No test in ${job.design.outDir} simulates the design. Write one.`);

    const { covered, total } = coverage.lines;
    const { file, lines } = await explainUncovered(job, coverage.uncovered);
    const open = lines.filter((line) => line.reason === undefined && !line.waived);
    const explained = lines.length - open.length;
    if (100 * (covered + explained) >= goal * total) {
      return pass(
        `The tests run ${covered} of ${total} lines${explained > 0 ? `; ${explained} more are explained or waived` : ""}.`,
      );
    }

    const code = await codeOn(job.run.workspace, open);
    const items = open.map(
      (each, index) => `${each.file}:${each.line}${each.reachable ? " (reachable)" : ""}: ${code[index]}`,
    );
    return refuse(
      `The tests run ${covered} of ${total} lines; the goal is ${goal}%. Add tests that reach the lines below. If a ` +
        `line cannot run with these parameters, say why in ${file}, as "- FILE:LINE: reason" or ` +
        '"- FILE:FIRST-LAST: reason". A line marked (reachable) has run under random stimulus and needs a test.',
      items,
    );
  },
});
