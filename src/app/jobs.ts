import { isDeepStrictEqual } from "node:util";
import { loadPrompt } from "../agent/prompts";
import { UserError } from "../protocol/errors";
import type { FuzzReport, FuzzRequest } from "../protocol/fuzz";
import { codeBlock } from "../protocol/markdown";
import type { FuzzResult, VerifyResult } from "../protocol/results";
import type { VerifyReport, VerifyRequest } from "../protocol/verify";
import type { RunContext } from "../run/context";
import type { Job, SavedRun } from "../run/saved-runs";
import type { RunOptions } from "./api";
import { NO_MODEL } from "./model-choice";
import { type Services, startRun } from "./runner";

// The two modes are imported when they first run, so that a chat does not wait for them to load.

interface JobOptions extends RunOptions {
  earlier?: SavedRun | undefined;
  /** Shown when the run starts. */
  notice?: string;
}

function checkRunnable({ host, workspace }: Services, file: string): void {
  if (!host.trusted()) throw new UserError("This builds and runs the workspace's code. Trust the workspace first.");
  if (process.platform === "win32") throw new UserError("On Windows, Fuzz and Verify need WSL. Open the folder there.");
  workspace.existing(file);
}

/** Tells the chat's model what happened in its session, so that the user can ask about it. */
function noteInTranscript({ stream: { session } }: RunContext, title: string, report: object): void {
  const text = loadPrompt("chat/earlier-run", { result: codeBlock(JSON.stringify(report), "json") });
  session.saveTranscript([
    ...session.transcript,
    { role: "user", text: title },
    { role: "assistant", text, calls: [] },
  ]);
}

/** Does a job's work, and keeps its run on disk for as long as it can be resumed. */
async function keepResumable<T extends FuzzReport | VerifyReport>(
  { savedRuns }: Services,
  run: RunContext,
  { job, title, earlier }: { job: Job; title: string; earlier: SavedRun | undefined },
  work: () => Promise<T>,
): Promise<T> {
  if (earlier && earlier.model !== NO_MODEL && !run.model) {
    throw new UserError(`This run began with ${earlier.model}. Set a model to resume it.`, { action: "selectModel" });
  }
  const model = run.model?.id ?? NO_MODEL;
  const saved = { id: run.id, job, title, sessionId: run.stream.session.id, model, startedAt: Date.now() };
  await savedRuns.begin(saved);
  const report = await work().catch(async (error: unknown) => {
    await savedRuns.suspend(saved);
    throw error;
  });
  await ("resumable" in report && report.resumable ? savedRuns.suspend(saved) : savedRuns.finish(saved));
  noteInTranscript(run, title, report);
  return report;
}

export function startFuzz(
  services: Services,
  given: FuzzRequest,
  { sessionId, earlier }: JobOptions,
): Promise<FuzzResult> {
  const request = { ...given, file: services.workspace.relative(services.workspace.absolute(given.file)) };
  const { file, function: name } = request;
  const title = !name || name.startsWith(":") ? `Fuzz ${file}${name ?? ""}` : `Fuzz ${name} in ${file}`;
  return startRun(services, {
    mode: "fuzz",
    title,
    userText: title,
    sessionId,
    resumes: earlier?.id,
    prepare: async () => void checkRunnable(services, given.file),
    async work(run) {
      const { runFuzz } = await import("../fuzz/run");
      return keepResumable(services, run, { job: { mode: "fuzz", request }, title, earlier }, () =>
        runFuzz(run, request),
      );
    },
  });
}

export function startVerify(
  services: Services,
  given: VerifyRequest,
  { sessionId, earlier, notice }: JobOptions,
): Promise<VerifyResult> {
  const request = { ...given, source: services.workspace.relative(services.workspace.absolute(given.source)) };
  const title = request.top ? `Verify ${request.top} in ${request.source}` : `Verify ${request.source}`;
  return startRun(services, {
    mode: "verify",
    title,
    userText: title,
    sessionId,
    resumes: earlier?.id,
    async prepare(notify) {
      checkRunnable(services, given.source);
      if (notice) notify(notice);
      return (await import("../verify/run")).stageFileModel(services.workspace, request);
    },
    async work(run) {
      const { runVerify } = await import("../verify/run");
      // A repository can set this stage file, so `prepare` does not let it choose the model.
      const config = request.config ?? (run.settings.verify.config || undefined);
      return keepResumable(services, run, { job: { mode: "verify", request }, title, earlier }, () =>
        runVerify(run, { ...request, config }),
      );
    },
  });
}

/** The session of an earlier run, unless it is gone: the workspace may have moved to another machine. */
async function sessionOf({ store }: Services, run: SavedRun): Promise<string | undefined> {
  return (await store.list()).find(({ id }) => id === run.sessionId)?.id;
}

export async function resumeRun(services: Services, runId: string): Promise<FuzzResult | VerifyResult> {
  const earlier = (await services.savedRuns.resumable()).find(({ id }) => id === runId);
  if (!earlier) throw new UserError("That run has finished, or is still going. Start a new one.");
  const { job } = earlier;
  const options = { sessionId: await sessionOf(services, earlier), earlier };
  return job.mode === "fuzz" ? startFuzz(services, job.request, options) : startVerify(services, job.request, options);
}

/** Carries on the latest unfinished verification of the same design, with the options that are not given again. */
export async function resumeVerify(
  services: Services,
  request: VerifyRequest,
  options: RunOptions,
): Promise<VerifyResult> {
  const { workspace, savedRuns } = services;
  for (const earlier of await savedRuns.resumable()) {
    if (earlier.job.mode !== "verify") continue;
    const before = earlier.job.request;
    const differs = (key: "top" | "out"): boolean =>
      Boolean(request[key] && before[key] && request[key] !== before[key]);
    if (workspace.absolute(before.source) !== workspace.absolute(request.source) || differs("top") || differs("out"))
      continue;
    const changed = (["params", "spec"] as const).find(
      (key) => request[key] && !isDeepStrictEqual(request[key], before[key]),
    );
    if (changed) {
      const flag = changed === "params" ? "--param" : "--spec";
      throw new UserError(
        `The unfinished run passed its stages with another ${flag}. Leave out ${flag} to resume it, or --resume to start afresh.`,
      );
    }
    const given = Object.fromEntries(Object.entries(request).filter(([, value]) => value !== undefined));
    const sessionId = options.sessionId ?? (await sessionOf(services, earlier));
    return startVerify(services, { ...before, ...given }, { sessionId, earlier });
  }
  return startVerify(services, request, {
    ...options,
    notice: "There is no unfinished run to resume, so this is a new one.",
  });
}
