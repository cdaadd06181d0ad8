import type { Waiver } from "../../protocol/verify";
import type { SavedFinding } from "../../run/findings";
import type { Workspace } from "../../workspace/workspace";
import { readEvidence } from "../evidence/stored-finding";
import { readWaivers } from "./waiver-file";
import { waiverOfFinding } from "./waivers";

/** The user's waiver of a saved finding, found without loading its design. */
export async function waiverOfSaved(workspace: Workspace, saved: SavedFinding): Promise<Waiver | undefined> {
  const { out } = await readEvidence(workspace, saved.folder);
  return waiverOfFinding((await readWaivers(workspace, out)).toReversed(), saved.finding);
}
