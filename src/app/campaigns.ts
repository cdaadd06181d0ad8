import type { FuzzCampaignRequest, Row, VerifyCampaignRequest } from "../protocol/campaign";
import type { Finding, Outcome } from "../protocol/findings";
import type { FuzzCampaignResult, VerifyCampaignResult } from "../protocol/results";
import type { RunContext } from "../run/context";
import type { Job } from "../run/saved-runs";
import { checkRunnable, type JobOptions, keepResumable, noteInTranscript, sessionOf } from "./jobs";
import { type RunOptions, type RunPlan, type Services, startRun } from "./runner";

const MOST_ROWS_FOR_MODEL = 30;

export interface CampaignApi {
  /** Fuzzes the best targets of a file or a folder. */
  fuzzAll(request: FuzzCampaignRequest, options?: RunOptions): Promise<FuzzCampaignResult>;
  /** Verifies every module of a source. With `resume`, carries on the latest unfinished campaign on it, if there is one. */
  verifyAll(request: VerifyCampaignRequest, options?: RunOptions & { resume?: boolean }): Promise<VerifyCampaignResult>;
}

interface CampaignPlan<T> extends Pick<RunPlan<T>, "prepare" | "work"> {
  job: Job;
  title: string;
  rowsOf(report: T): Row[];
}

function titleOf(verb: string, place: string, changed: string | undefined, whole: string): string {
  if (changed !== undefined) return `${verb} what changed ${place === "." ? "" : `in ${place} `}since ${changed}`;
  return `${verb} ${whole}${place === "." ? "the workspace" : place}`;
}

function start<T extends { outcome: Outcome; findings: Finding[] }>(
  services: Services,
  { job, title, prepare, work, rowsOf }: CampaignPlan<T>,
  { earlier, ...options }: JobOptions,
) {
  return startRun(services, {
    ...options,
    mode: job.mode,
    title,
    userText: title,
    resumes: earlier?.id,
    ...(prepare && { prepare }),
    async work(run: RunContext) {
      const report = await keepResumable(services, run, { job, title, earlier }, () => work(run));
      const rows = rowsOf(report).slice(0, MOST_ROWS_FOR_MODEL);
      const brief = rows.map((row) => ({ ...row, path: undefined, findings: row.findings.map(({ dir }) => dir) }));
      noteInTranscript(run, title, { outcome: report.outcome, findings: report.findings, rows: brief });
      return report;
    },
  });
}

export function startFuzzCampaign(
  services: Services,
  given: FuzzCampaignRequest,
  options: JobOptions,
): Promise<FuzzCampaignResult> {
  const { workspace } = services;
  const { changed, ...request } = { ...given, file: workspace.relative(workspace.absolute(given.file)) };
  return start(
    services,
    {
      job: { mode: "fuzz", request, campaign: { changed } },
      title: titleOf("Fuzz", request.file, changed, ""),
      prepare: async () => void checkRunnable(services, given.file),
      work: async (run) => (await import("../fuzz/campaign/run")).runFuzzCampaign(run, { ...request, changed }),
      rowsOf: ({ targets }) => targets,
    },
    options,
  );
}

function startVerifyCampaign(
  services: Services,
  given: VerifyCampaignRequest,
  options: JobOptions,
): Promise<VerifyCampaignResult> {
  const { workspace } = services;
  const { changed, jobs, ...request } = { ...given, source: workspace.relative(workspace.absolute(given.source)) };
  return start(
    services,
    {
      job: { mode: "verify", request, campaign: { changed, jobs } },
      title: titleOf("Verify", request.source, changed, "every module in "),
      async prepare(notify) {
        checkRunnable(services, given.source);
        if (options.notice) notify(options.notice);
        return (await import("../verify/run")).stageFileModel(workspace, request);
      },
      async work(run) {
        const { runVerifyCampaign } = await import("../verify/campaign/run");
        const config = request.config ?? (run.settings.verify.config || undefined);
        return runVerifyCampaign(run, { ...request, config, changed, jobs });
      },
      rowsOf: ({ modules }) => modules,
    },
    options,
  );
}

/** Undefined if that is no unfinished campaign. */
export async function resumeCampaign(services: Services, runId: string) {
  const earlier = (await services.savedRuns.resumable()).find(({ id }) => id === runId);
  if (!earlier?.job.campaign) return undefined;
  const { job } = earlier;
  const options = { sessionId: await sessionOf(services, earlier), earlier };
  return job.mode === "fuzz"
    ? startFuzzCampaign(services, { ...job.request, changed: job.campaign?.changed }, options)
    : startVerifyCampaign(services, { ...job.request, ...job.campaign }, options);
}

export function campaignApi(services: Services): CampaignApi {
  const { workspace, savedRuns } = services;
  return {
    fuzzAll: (request, options = {}) => startFuzzCampaign(services, request, options),
    async verifyAll(request, { resume, ...options } = {}) {
      if (!resume) return startVerifyCampaign(services, request, options);
      for (const earlier of await savedRuns.resumable()) {
        const { job } = earlier;
        if (job.mode !== "verify" || !job.campaign || job.campaign.changed !== request.changed) continue;
        if (workspace.absolute(job.request.source) !== workspace.absolute(request.source)) continue;
        const sessionId = options.sessionId ?? (await sessionOf(services, earlier));
        const again = { ...job.request, changed: request.changed, jobs: request.jobs ?? job.campaign.jobs };
        return startVerifyCampaign(services, again, { ...options, sessionId, earlier });
      }
      const notice = "There is no unfinished run to resume, so this is a new one.";
      return startVerifyCampaign(services, request, { ...options, notice });
    },
  };
}
