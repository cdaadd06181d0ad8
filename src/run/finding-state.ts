// What has become of a finding since it was saved. Its own files never change for that, since a fix is judged by them.
import { existsSync } from "node:fs";
import { rm, stat } from "node:fs/promises";
import path from "node:path";
import { z } from "zod";
import type { Replayed } from "../protocol/findings";
import type { SourcePlace } from "../protocol/overview";
import { type Anchor, AnchoredFiles, anchorSchema } from "../workspace/anchors";
import { writeStored } from "../workspace/stored-files";
import type { Workspace } from "../workspace/workspace";
import { keepForShow, readForShow } from "./results";

const STATE = {
  version: 1,
  schema: z.object({
    /** When the finding.json that this is about was written. Finding the bug again starts afresh. */
    savedAt: z.number(),
    anchors: z.array(anchorSchema),
    replay: z.object({ status: z.enum(["present", "fixed"]), at: z.number() }).optional(),
  }),
};
type FindingState = z.infer<typeof STATE.schema>;

/** In the finding's folder, so that it is committed with it. Being there is all that it says. */
const DISMISSAL = { name: "dismissed.json", version: 1, schema: z.object({ at: z.string() }) };

function stateFile(workspace: Workspace, folder: string): string {
  return workspace.statePath("results", "findings", `${path.basename(folder)}.json`);
}

/** `folder` is the finding's, and absolute. */
export async function readFindingState(workspace: Workspace, folder: string): Promise<FindingState> {
  const savedAt = (await stat(path.join(folder, "finding.json")).catch(() => undefined))?.mtimeMs ?? 0;
  const state = await readForShow(stateFile(workspace, folder), STATE);
  return state?.savedAt === savedAt ? state : { savedAt, anchors: [] };
}

function update(workspace: Workspace, folder: string, change: Partial<FindingState>): Promise<void> {
  return keepForShow(workspace, async () =>
    writeStored(stateFile(workspace, folder), STATE, { ...(await readFindingState(workspace, folder)), ...change }),
  );
}

/** Marks the lines that a new finding names, so that they can be followed through edits. */
export async function anchorFinding(workspace: Workspace, folder: string, places: readonly SourcePlace[]) {
  const files = new AnchoredFiles(workspace);
  const anchors: Anchor[] = await Promise.all(places.map((place) => files.anchor(place)));
  await update(workspace, folder, { anchors });
}

export function noteReplay(workspace: Workspace, folder: string, status: Replayed["status"]): Promise<void> {
  return update(workspace, folder, { replay: { status, at: Date.now() } });
}

export function isDismissed(folder: string): boolean {
  return existsSync(path.join(folder, DISMISSAL.name));
}

export function setDismissed(folder: string, dismissed: boolean): Promise<void> {
  const file = path.join(folder, DISMISSAL.name);
  return dismissed ? writeStored(file, DISMISSAL, { at: new Date().toISOString() }) : rm(file, { force: true });
}
