import { isDeepStrictEqual } from "node:util";
import { FileCheckpointer } from "../agent/checkpointer";
import { loadPrompt } from "../agent/prompts";
import type { Modes } from "../chat/modes";
import { UserError } from "../protocol/errors";
import type { FuzzReport, FuzzRequest } from "../protocol/fuzz";
import { codeBlock } from "../protocol/markdown";
import type { FuzzResult, VerifyResult } from "../protocol/results";
import type { VerifyReport, VerifyRequest } from "../protocol/verify";
import type { RunContext } from "../run/context";
import type { Job, SavedRun } from "../run/saved-runs";
import { newId } from "../session/session";
import { NO_MODEL } from "./model-choice";
import { replayFinding } from "./replay";
import { type RunOptions, type RunPlan, type Services, startRun } from "./runner";

// The two modes are imported when they first run, so that a chat does not wait for them to load.

export interface JobOptions extends RunOptions {
  earlier?: SavedRun | undefined;
  /** Shown when the run starts. */
  notice?: string;
  /** Does a verification in place of Faultline's own model. */
  perform?(run: RunContext, request: VerifyRequest): Promise<VerifyReport>;
}

type JobPlan<T> = Pick<RunPlan<T>, "mode" | "title" | "prepare" | "work">;

export function checkRunnable({ host, workspace }: Services, file: string): void {
  if (!host.trusted()) throw new UserError("This builds and runs the workspace's code. Trust the workspace first.");
  if (process.platform === "win32") throw new UserError("On Windows, Fuzz and Verify need WSL. Open the folder there.");
  workspace.existing(file);
}

/** Tells the chat's model what happened in its session, so that the user can ask about it. */
export function noteInTranscript({ stream: { session } }: RunContext, title: string, report: object): void {
  const text = loadPrompt("chat/earlier-run", { result: codeBlock(JSON.stringify(report), "json") });
  session.saveTranscript([
    ...session.transcript,
    { role: "user", text: title },
    { role: "assistant", text, calls: [] },
  ]);
}

/** Does a job's work, and keeps its run on disk for as long as it can be resumed. */
export async function keepResumable<T extends object>(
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
  return savedRuns.exclusively(job, run, async () => {
    await savedRuns.begin(saved);
    const report = await work().catch(async (error: unknown) => {
      await savedRuns.suspend(saved);
      throw error;
    });
    await ("resumable" in report && report.resumable ? savedRuns.suspend(saved) : savedRuns.finish(saved));
    return report;
  });
}

function fuzzPlan(services: Services, given: FuzzRequest, { earlier }: JobOptions): JobPlan<FuzzReport> {
  const request = { ...given, file: services.workspace.relative(services.workspace.absolute(given.file)) };
  const { file, function: name } = request;
  const title = !name || name.startsWith(":") ? `Fuzz ${file}${name ?? ""}` : `Fuzz ${name} in ${file}`;
  return {
    mode: "fuzz",
    title,
    prepare: async () => void checkRunnable(services, given.file),
    async work(run) {
      const { runFuzz } = await import("../fuzz/run");
      return keepResumable(services, run, { job: { mode: "fuzz", request }, title, earlier }, () =>
        runFuzz(run, request),
      );
    },
  };
}

function verifyPlan(
  services: Services,
  given: VerifyRequest,
  { earlier, notice, perform }: JobOptions,
): JobPlan<VerifyReport> {
  const request = { ...given, source: services.workspace.relative(services.workspace.absolute(given.source)) };
  const title = request.top ? `Verify ${request.top} in ${request.source}` : `Verify ${request.source}`;
  return {
    mode: "verify",
    title,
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
        (perform ?? runVerify)(run, { ...request, config }),
      );
    },
  };
}

function startJob<T extends FuzzReport | VerifyReport>(services: Services, plan: JobPlan<T>, options: JobOptions) {
  return startRun(services, {
    ...options,
    ...plan,
    userText: plan.title,
    resumes: options.earlier?.id,
    async work(run) {
      const report = await plan.work(run);
      noteInTranscript(run, plan.title, report);
      return report;
    },
  });
}

export function startFuzz(services: Services, request: FuzzRequest, options: JobOptions): Promise<FuzzResult> {
  return startJob(services, fuzzPlan(services, request, options), options);
}

export function startVerify(services: Services, request: VerifyRequest, options: JobOptions): Promise<VerifyResult> {
  return startJob(services, verifyPlan(services, request, options), options);
}

/** The modes inside a chat turn. Each job has its own folder and checkpoints, and the turn's stream, model and budget. */
export function nestedModes(services: Services): Modes {
  const { savedRuns } = services;
  const nest = async <T>(turn: RunContext, plan: JobPlan<T>): Promise<T> => {
    await plan.prepare?.(() => undefined);
    const id = newId();
    const checkpointer = new FileCheckpointer(savedRuns.checkpointFile(id));
    return plan.work({ ...turn, id, dir: savedRuns.folder(id), checkpointer });
  };
  return {
    fuzz: (turn, request) => nest(turn, fuzzPlan(services, request, {})),
    verify: (turn, request) => nest(turn, verifyPlan(services, request, {})),
    replay: replayFinding,
  };
}

/** The session of an earlier run, unless it is gone: the workspace may have moved to another machine. */
export async function sessionOf({ store }: Services, run: SavedRun): Promise<string | undefined> {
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
  options: JobOptions,
): Promise<VerifyResult> {
  const { workspace, savedRuns } = services;
  for (const earlier of await savedRuns.resumable()) {
    if (earlier.job.mode !== "verify" || earlier.job.campaign) continue;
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
    return startVerify(services, { ...before, ...given }, { ...options, sessionId, earlier });
  }
  return startVerify(services, request, {
    ...options,
    notice: "There is no unfinished run to resume, so this is a new one.",
  });
}
