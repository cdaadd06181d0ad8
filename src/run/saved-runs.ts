import { existsSync } from "node:fs";
import { readdir, rm } from "node:fs/promises";
import path from "node:path";
import { z } from "zod";
import { campaignSchema } from "../protocol/campaign";
import { ownerSchema } from "../protocol/events";
import { fuzzRequestSchema } from "../protocol/fuzz";
import { QUEUED_KEY } from "../protocol/todos";
import { verifyRequestSchema } from "../protocol/verify";
import { isAlive, thisProcess } from "../session/owner";
import { readStored, writeStored } from "../workspace/stored-files";
import type { Workspace } from "../workspace/workspace";
import { trim, workspaceCache } from "./caches";
import { Claims } from "./claims";
import type { RunContext } from "./context";

/** A run whose folder has this file can be resumed. */
export const CHECKPOINT_FILE = "checkpoint.json";

const jobSchema = z.discriminatedUnion("mode", [
  z.object({ mode: z.literal("fuzz"), request: fuzzRequestSchema, campaign: campaignSchema.optional() }),
  z.object({ mode: z.literal("verify"), request: verifyRequestSchema, campaign: campaignSchema.optional() }),
]);
/** What a run was asked to do. */
export type Job = z.infer<typeof jobSchema>;

const savedRunSchema = z.object({
  id: z.string().regex(/^[\w-]+$/),
  job: jobSchema,
  title: z.string(),
  sessionId: z.string(),
  model: z.string(),
  startedAt: z.number(),
  /** The process that is working on it, if any. */
  owner: ownerSchema.optional(),
});
export type SavedRun = z.infer<typeof savedRunSchema>;

const FORMAT = { version: 1, schema: savedRunSchema };

/** The same for two runs that were asked the same of the same model. */
function workOf({ job, model }: SavedRun): string {
  // Parsing puts the fields in one order.
  return JSON.stringify([jobSchema.parse(job), model]);
}

/** The runs in `.faultline/runs/`. One stays there for as long as it can be resumed. */
export class SavedRuns {
  /** One is held for each fuzz run and verification that is going in this workspace. */
  readonly claims: Claims;

  constructor(private readonly workspace: Workspace) {
    this.claims = new Claims(workspace.statePath("runs"));
  }

  /**
   * Does a job once no other window or terminal is at work on the same function or design, whose harness, tests and
   * builds it would overwrite.
   */
  async exclusively<T>(job: Job, run: Pick<RunContext, "signal" | "stream">, work: () => Promise<T>): Promise<T> {
    const subject = job.mode === "fuzz" ? [job.request.file, job.request.function] : [job.request.source];
    const release = await this.claims.waitFor(JSON.stringify([job.mode, ...subject]), run.signal, () =>
      run.stream.put(QUEUED_KEY, {
        type: "text",
        text: "Waiting for another run on the same code, in another chat, window or terminal.",
        view: { kind: "notice" },
      }),
    );
    try {
      return await work();
    } finally {
      release();
      if (!this.claims.anyHeld()) await trim(workspaceCache(this.workspace));
    }
  }

  folder(id: string): string {
    return this.workspace.statePath("runs", id);
  }

  checkpointFile(id: string): string {
    return path.join(this.folder(id), CHECKPOINT_FILE);
  }

  async begin(run: SavedRun): Promise<void> {
    await this.workspace.prepareStateFolder();
    await this.write({ ...run, owner: thisProcess() });
  }

  /** Keeps a run that stopped early, if it got as far as a checkpoint. */
  async suspend(run: SavedRun): Promise<void> {
    if (!existsSync(this.checkpointFile(run.id))) return this.remove(run.id);
    // On a full disk the record keeps its owner, and the run can be resumed once that process has ended.
    await this.write({ ...run, owner: undefined }).catch(() => undefined);
  }

  /** Removes a run that reached its end, and the unfinished attempts at the same work that it has overtaken. */
  async finish(run: SavedRun): Promise<void> {
    const overtaken = (await this.resumable()).filter((other) => workOf(other) === workOf(run));
    for (const { id } of [run, ...overtaken]) await this.remove(id);
  }

  /**
   * Newest first. A run that another process is working on, or that a newer Faultline wrote, is left out.
   * One that was killed before its first checkpoint resumes from its start.
   */
  async resumable(): Promise<SavedRun[]> {
    const ids = await readdir(this.workspace.statePath("runs")).catch(() => []);
    const runs = await Promise.all(ids.map((id) => readStored(this.recordFile(id), FORMAT).catch(() => undefined)));
    return runs
      .filter((run) => run !== undefined)
      .filter(({ id, owner }) => (owner ? !isAlive(owner) : existsSync(this.checkpointFile(id))))
      .sort((a, b) => b.startedAt - a.startedAt);
  }

  private recordFile(id: string): string {
    return path.join(this.folder(id), "run.json");
  }

  private write(run: SavedRun): Promise<void> {
    return writeStored(this.recordFile(run.id), FORMAT, run);
  }

  private async remove(id: string): Promise<void> {
    // The record goes first, so that a kill cannot leave a run that seems resumable with half its files.
    await rm(this.recordFile(id), { force: true });
    await rm(this.folder(id), { recursive: true, force: true });
  }
}
