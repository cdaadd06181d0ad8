import type { FuzzCampaignRequest, FuzzRow } from "../../protocol/campaign";
import type { FuzzReport } from "../../protocol/fuzz";
import { memberRun } from "../../run/campaign/member";
import { graphConfig, type RunContext } from "../../run/context";
import { inTurn } from "../../run/turns";
import type { Stream } from "../../session/stream";
import type { Job } from "../job";
import { prepareJob, runJob } from "../run";
import { type FuzzState, initialState } from "../state";
import type { Member } from "./plan";
import { afterSlice, type Slice, type Standing } from "./schedule";

/** An open function holds its file's syntax tree, so beyond these it is opened again for its next slice. */
const MOST_OPEN = 24;

/** Where a slice starts, given where the last one ended. */
function startOfSlice(last: FuzzState | undefined, seconds: number): FuzzState {
  if (!last) return initialState(seconds);
  // Once the graph has done with the harness, a slice is its last execution over again, and asks no model.
  const stalled = last.best !== undefined && last.end !== "time_budget";
  return { ...last, stalled, secondsLeft: seconds, path: [], supervisorCalls: 0, closing: undefined, end: undefined };
}

/** A graph leaves time over only when it has found its bug or cannot go on. */
function isOver({ secondsLeft, end, best }: FuzzState): boolean {
  return secondsLeft > 0 || end === "true_bug" || (!best && end !== "time_budget");
}

export function rowOf({ firstExecutionMs: _, ...report }: FuzzReport, seconds: number): FuzzRow {
  return { ...report, seconds: Math.round(seconds * 10) / 10 };
}

export interface SliceResult {
  row: FuzzRow;
  standing: Standing;
  /** When its first input ran, if that was in this slice. */
  firstExecutionAt?: number;
}

/** Takes the members of a campaign through the supervisor graph, a slice at a time. Each slice is a thread of its own. */
export class Slices {
  private readonly runs = new Map<number, RunContext>();
  /** The one used longest ago is first. */
  private readonly jobs = new Map<number, Job>();

  constructor(
    private readonly run: RunContext,
    private readonly request: FuzzCampaignRequest,
  ) {}

  /** Its language may know more than the ranking, such as which methods a header makes private. False if it does not open. */
  async isInternal(member: Member, target: number): Promise<boolean> {
    try {
      const { subject } = await this.open(member, target, this.runOf(target));
      return (await subject.analyze()).visibility === "internal";
    } catch {
      return false;
    }
  }

  async fuzz(member: Member, { target, seconds, cores }: Slice, stream: Stream): Promise<SliceResult> {
    const { standing, row } = member;
    const run = { ...this.runOf(target), id: `slice-${standing.slices}`, stream };
    const job = await this.open(member, target, run);
    const saved = await run.checkpointer.getTuple(graphConfig({ id: `slice-${standing.slices - 1}` }));
    const last = saved && { ...initialState(0), ...saved.checkpoint.channel_values };
    await run.checkpointer.deleteThread(`slice-${standing.slices - 2}`);

    const limits = { ...job.limits, time: standing.spent + seconds, roundShare: 1 };
    const request = { ...job.request, jobs: cores };
    const { state, report } = await runJob({ ...job, run, request, limits }, startOfSlice(last, seconds));

    const { lines, branches } = report.coverage ?? {};
    const next = afterSlice(standing, {
      spent: Math.max(0, seconds - state.secondsLeft) * cores,
      covered: (lines?.covered ?? 0) + (branches?.covered ?? 0),
      isOver: isOver(state),
    });
    if (next.isOver) this.jobs.delete(target);
    const reason = last?.stalled && state.end !== "true_bug" ? row.reason : undefined;
    return {
      standing: next,
      row: rowOf({ ...report, reason: reason ?? report.reason, path: [...row.path, ...report.path] }, next.spent),
      ...(!last &&
        state.firstExecutionMs !== undefined && { firstExecutionAt: job.startedAt + state.firstExecutionMs }),
    };
  }

  private runOf(target: number): RunContext {
    const own = this.runs.get(target) ?? memberRun(this.run, target);
    this.runs.set(target, own);
    return own;
  }

  private async open({ site, wanted }: Member, target: number, run: RunContext): Promise<Job> {
    const { seed, keepGoing } = this.request;
    const request = { file: site.file, function: wanted, seed, keepGoing };
    // The first to open a file compiles it for the rest.
    const job =
      this.jobs.get(target) ?? (await inTurn(run.workspace.absolute(site.file), () => prepareJob(run, request)));
    this.jobs.delete(target);
    this.jobs.set(target, job);
    for (const oldest of [...this.jobs.keys()].slice(0, -MOST_OPEN)) this.jobs.delete(oldest);
    return job;
  }
}
