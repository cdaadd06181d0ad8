import { existsSync } from "node:fs";
import { readdir, rm } from "node:fs/promises";
import path from "node:path";
import { z } from "zod";
import { ownerSchema } from "../protocol/events";
import { fuzzRequestSchema } from "../protocol/fuzz";
import { verifyRequestSchema } from "../protocol/verify";
import { isAlive, thisProcess } from "../session/owner";
import { readStored, writeStored } from "../workspace/stored-files";
import type { Workspace } from "../workspace/workspace";

const jobSchema = z.discriminatedUnion("mode", [
  z.object({ mode: z.literal("fuzz"), request: fuzzRequestSchema }),
  z.object({ mode: z.literal("verify"), request: verifyRequestSchema }),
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
  constructor(private readonly workspace: Workspace) {}

  folder(id: string): string {
    return this.workspace.statePath("runs", id);
  }

  checkpointFile(id: string): string {
    return path.join(this.folder(id), "checkpoint.json");
  }

  async begin(run: SavedRun): Promise<void> {
    await this.workspace.prepareStateFolder();
    await this.write({ ...run, owner: thisProcess() });
  }

  /** Keeps a run that stopped early, if it got as far as a checkpoint. */
  async suspend(run: SavedRun): Promise<void> {
    if (existsSync(this.checkpointFile(run.id))) await this.write({ ...run, owner: undefined });
    else await this.remove(run.id);
  }

  /** Removes a run that reached its end, and the unfinished attempts at the same work that it has overtaken. */
  async finish(run: SavedRun): Promise<void> {
    const overtaken = (await this.resumable()).filter((other) => workOf(other) === workOf(run));
    for (const { id } of [run, ...overtaken]) await this.remove(id);
  }

  /** Newest first. A run that another process is working on, or that a newer Faultline wrote, is left out. */
  async resumable(): Promise<SavedRun[]> {
    const ids = await readdir(this.workspace.statePath("runs")).catch(() => []);
    const runs = await Promise.all(ids.map((id) => readStored(this.recordFile(id), FORMAT).catch(() => undefined)));
    return runs
      .filter((run) => run !== undefined)
      .filter(({ id, owner }) => existsSync(this.checkpointFile(id)) && !(owner && isAlive(owner)))
      .sort((a, b) => b.startedAt - a.startedAt);
  }

  private recordFile(id: string): string {
    return path.join(this.folder(id), "run.json");
  }

  private write(run: SavedRun): Promise<void> {
    return writeStored(this.recordFile(run.id), FORMAT, run);
  }

  private remove(id: string): Promise<void> {
    return rm(this.folder(id), { recursive: true, force: true });
  }
}
