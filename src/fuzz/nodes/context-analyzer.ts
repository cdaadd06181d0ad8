import { z } from "zod";
import { type Job, present } from "../job";
import type { FuzzState, Update } from "../state";
import { consult, describeAnalysis } from "./consult";
import { describeReproduction } from "./describe-reproduction";
import { recordFinding, withFinding } from "./record-finding";

const schema = z.object({
  feasibility: z.enum(["feasible", "unknown", "harness_fault"]).describe("Whether a correct caller can cause this."),
  reason: z.string().describe("The evidence in a sentence or two, with file and line, or what is missing."),
  publicCallers: z
    .array(z.object({ file: z.string(), function: z.string() }))
    .default([])
    .describe("Up to three public functions through which the crash can be reached, with the file that defines each."),
});

function harnessFault(state: FuzzState, reason: string): Update {
  const isBest = state.best?.harness.source === state.harness?.source;
  return { contextAnalysis: { feasibility: "harness_fault", reason }, best: isBest ? undefined : state.best };
}

/** Decides whether real callers can cause the crash, and saves the finding. */
export async function contextAnalyzer(job: Job, state: FuzzState): Promise<Update> {
  const { subject } = job;
  const harness = present(state.harness, "a harness");
  const { signature, kind } = present(state.run?.status === "crashed" ? state.run.crash : undefined, "a crash");
  const { replayed, fault, reason } = present(state.crashAnalysis, "a crash analysis");
  if (!replayed) {
    if (fault === "harness") return harnessFault(state, reason);
    // Memory fills up over many inputs, and a busy machine makes any of them slow.
    const unexplained = kind === "out-of-memory" || kind === "timeout" ? state.unexplained : kind;
    const contextAnalysis = { feasibility: "unknown", reason } as const;
    return { contextAnalysis, known: [...state.known, signature], unexplained };
  }
  const found = { harness, crash: replayed };
  if ((await subject.blame(found)).fault === "harness") return harnessFault(state, reason);

  let reach = await subject.reach(found);
  const wasShown = reach.feasible;
  // What the rules have shown is saved before the model is asked, since the user may stop the run meanwhile.
  if (job.run.model && wasShown) await recordFinding(job, found, reach);
  const variables = {
    reproduction: await describeReproduction(job, found),
    cause: `${fault}: ${reason}`,
    verdict: `${reach.feasible ? "feasible" : "unknown"}: ${reach.reason}`,
    analysis: describeAnalysis(present(state.analysis, "an analysis")),
  };
  const { answer, update } = await consult(job, state, { node: "context_analyzer", variables, schema });

  // A model may cast doubt, and may say where to look for evidence. Only evidence confirms.
  const opinion = answer ?? {
    feasibility: fault === "harness" ? "harness_fault" : "feasible",
    reason,
    publicCallers: [],
  };
  if (opinion.feasibility === "harness_fault" && !reach.feasible)
    return { ...update, ...harnessFault(state, opinion.reason) };
  if (opinion.feasibility !== "feasible") {
    reach = {
      ...reach,
      feasible: false,
      reason: reach.feasible ? `The model doubts it: ${opinion.reason}` : reach.reason,
    };
  } else if (!reach.feasible && opinion.publicCallers.length > 0) {
    reach = await subject.reach(found, opinion.publicCallers);
  }

  const finding = await recordFinding(job, found, reach, wasShown);
  return {
    ...update,
    contextAnalysis: { feasibility: reach.feasible ? "feasible" : "unknown", reason: reach.reason },
    findings: withFinding(state.findings, finding),
    known: [...state.known, signature, replayed.signature],
  };
}
