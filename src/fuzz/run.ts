import path from "node:path";
import type { FuzzReport, FuzzRequest } from "../protocol/fuzz";
import type { RunContext } from "../run/context";
import { readText } from "../workspace/text";
import { runGraph } from "./graph";
import { generatedHarness, givenHarness } from "./harness-file";
import type { Job } from "./job";
import { languageOf } from "./languages";
import { saveLastResult } from "./last-result";
import { showGoal, showSteps } from "./progress";
import { buildReport, closingText } from "./report";
import type { FuzzState } from "./state";

/** Opens the function that a request names. Nothing is fuzzed yet. */
export async function prepareJob(run: RunContext, request: FuzzRequest): Promise<Job> {
  const startedAt = Date.now();
  const { workspace, settings } = run;
  const file = workspace.existing(request.file);
  // Refuses a folder or a binary file by what it is, before its extension is judged.
  await readText(file, request.file);
  const language = languageOf(request.file);
  const given = request.harness === undefined ? undefined : workspace.existing(request.harness);

  await workspace.prepareStateFolder();
  const subject = await language.open(run, file, request.function, given && path.dirname(given));
  const { target } = subject;
  // A file outside the root must not lead out of the state folder.
  const place = [...target.file.split("/").map((part) => (part === ".." ? "_" : part)), subject.slug];
  return {
    run,
    request,
    limits: { ...settings.fuzz, time: request.time ?? settings.fuzz.time, keepGoing: request.keepGoing ?? false },
    subject,
    harnessFile: given
      ? givenHarness(given)
      : generatedHarness(workspace.statePath("harnesses", ...place) + subject.extension, subject.supportFiles),
    corpus: workspace.statePath("corpus", ...place),
    startedAt,
  };
}

/** Takes a job through the graph and shows its result. A campaign gives the `start` of each slice. */
export async function runJob(job: Job, start?: FuzzState): Promise<{ state: FuzzState; report: FuzzReport }> {
  const { run } = job;
  showGoal(job, "in_progress");
  const unsaved = run.workspace.unsavedBuffers().has(run.workspace.absolute(job.subject.target.file));
  if (unsaved) {
    const text = "The file has unsaved changes. Faultline fuzzes what is on disk.";
    run.stream.put("unsaved", { type: "text", text, view: { kind: "notice" } });
  }

  const state = await runGraph(job, start);
  if (state.best) await job.harnessFile.write(state.best.harness);
  const report = buildReport(job, state);
  await saveLastResult(job, state, report);
  showSteps(job, state);
  showGoal(job, "completed");
  run.stream.put("outcome", {
    type: "text",
    text: closingText(job, state, report),
    view: { kind: "outcome", outcome: report.outcome },
  });
  return { state, report };
}

/** Fuzzes one function: writes a harness, builds it, runs it and triages its crashes. */
export async function runFuzz(run: RunContext, request: FuzzRequest): Promise<FuzzReport> {
  return (await runJob(await prepareJob(run, request))).report;
}
