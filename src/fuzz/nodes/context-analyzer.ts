import { z } from "zod";
import type { Finding } from "../../protocol/findings";
import { findingFolder, saveFinding } from "../../run/findings";
import { type Job, present } from "../job";
import type { Reachability, Reproduction } from "../languages/language";
import type { FuzzState, Update } from "../state";
import { consult, describeAnalysis } from "./consult";
import { describeReproduction } from "./describe-reproduction";

const schema = z.object({
  feasibility: z.enum(["feasible", "unknown", "harness_fault"]).describe("Whether a correct caller can cause this."),
  reason: z.string().describe("The evidence in a sentence or two, with file and line, or what is missing."),
  publicCallers: z
    .array(z.object({ file: z.string(), function: z.string() }))
    .default([])
    .describe("Up to three public functions through which the crash can be reached, with the file that defines each."),
});

async function record(
  { run, subject }: Job,
  found: Reproduction,
  reach: Reachability,
  wasShown = false,
): Promise<Finding> {
  const { harness, crash } = reach.reproduction ?? found;
  // An unconfirmed finding must not replace what a run on another function confirmed at the same line.
  const identity = reach.feasible || wasShown ? crash.signature : `${crash.signature} under ${subject.target.function}`;
  const folder = findingFolder(run, crash.kind, identity);
  return saveFinding(run, {
    mode: "fuzz",
    finding: {
      kind: crash.kind,
      verdict: reach.feasible ? "confirmed" : "unconfirmed",
      message: crash.message,
      ...(crash.site ?? subject.target),
      reason: reach.reason,
    },
    identity,
    evidence: { target: subject.target, harnessOrigin: harness.origin, signature: crash.signature },
    files: {
      input: Buffer.from(crash.input, "base64"),
      "report.txt": crash.report,
      ...(await subject.reproducer(harness, folder)),
    },
  });
}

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
  if (job.run.model && wasShown) await record(job, found, reach);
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

  const finding = await record(job, found, reach, wasShown);
  return {
    ...update,
    contextAnalysis: { feasibility: reach.feasible ? "feasible" : "unknown", reason: reach.reason },
    findings: [...state.findings.filter(({ dir }) => dir !== finding.dir), finding],
    known: [...state.known, signature, replayed.signature],
  };
}
