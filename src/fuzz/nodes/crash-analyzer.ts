import { z } from "zod";
import { type Job, present, stepKey } from "../job";
import type { FuzzState, Update } from "../state";
import { consult, describeAnalysis } from "./consult";
import { describeReproduction } from "./describe-reproduction";

const schema = z.object({
  fault: z.enum(["code", "harness"]).describe("Whose mistake the crash is."),
  reason: z.string().describe("The cause in a sentence or two, with file and line. For a harness, how to mend it."),
});

/** Replays and shrinks the crash, then decides whether the fault is in the code or in the harness. */
export async function crashAnalyzer(job: Job, state: FuzzState): Promise<Update> {
  const { run, subject } = job;
  const harness = present(state.harness, "a harness");
  const crash = present(state.run?.status === "crashed" ? state.run.crash : undefined, "a crash");
  const replayed = await run.stream.step(
    stepKey(state),
    "replay",
    { kind: crash.kind },
    () => subject.minimise({ harness, crash }),
    (again) =>
      again
        ? { success: true, summary: `It happens again in a fresh process: ${again.message}.`, details: again.report }
        : { success: false, summary: "It does not happen again in a fresh process." },
  );
  // A harness that leaves damage behind crashes on a later input, which proves nothing when replayed alone.
  if (!replayed) return { crashAnalysis: { ...(await subject.blame({ harness, crash })), replayed } };

  const found = { harness, crash: replayed };
  const blame = await subject.blame(found);
  const variables = {
    reproduction: await describeReproduction(job, found),
    verdict: `${blame.fault}: ${blame.reason}`,
    analysis: describeAnalysis(present(state.analysis, "an analysis")),
  };
  const { answer, update } = await consult(job, state, { node: "crash_analyzer", variables, schema });
  // The report shows whose frame faulted. A model cannot talk a harness's fault into a bug.
  return { ...update, crashAnalysis: { ...(blame.fault === "code" && answer ? answer : blame), replayed } };
}
