import { z } from "zod";
import { codeBlock } from "../../protocol/markdown";
import { type Job, present } from "../job";
import type { FuzzState, Update } from "../state";
import { counted, describeCoverage, describeSite } from "../wording";
import { consult, describeAnalysis } from "./consult";

const MOST_EXCERPTS = 6;

const schema = z.object({
  worthAnotherRound: z.boolean().describe("True if a change to the harness would reach much more of the code."),
  advice: z.string().describe("What blocks progress, and exactly what to change in the harness."),
});

/** Finds what the fuzzer did not reach, and decides whether a better harness would. */
export async function coverageAnalyzer(job: Job, state: FuzzState): Promise<Update> {
  const { workspace } = job.run;
  const harness = present(state.harness, "a harness");
  const coverage = present(state.run?.status === "round" ? state.run.coverage : undefined, "a round");
  const gaps =
    coverage.gaps
      .filter(({ file }) => !workspace.isWithheld(workspace.absolute(file)))
      .map((gap, rank) => {
        const place = `- ${describeSite(gap)}, ${counted(gap.missedLines, "line")} missed:`;
        return gap.excerpt && rank < MOST_EXCERPTS ? `${place}\n${codeBlock(gap.excerpt)}` : `${place} ${gap.code}`;
      })
      .join("\n") || "None.";
  const byRule = { worthAnotherRound: (await job.subject.repair(harness, "coverage")) !== undefined, advice: gaps };
  if (harness.origin === "user") return { coverageAnalysis: byRule };

  const variables = {
    coverage: describeCoverage(coverage),
    gaps,
    harness: codeBlock(harness.source),
    executions: counted(state.executions, "input"),
    spent: Math.round(job.limits.time - state.secondsLeft),
    seconds: Math.round(state.secondsLeft),
    analysis: describeAnalysis(present(state.analysis, "an analysis")),
  };
  const { answer, update } = await consult(job, state, { node: "coverage_analyzer", variables, schema });
  return { ...update, coverageAnalysis: answer ? { ...answer, advice: `${answer.advice}\n\n${gaps}` } : byRule };
}
