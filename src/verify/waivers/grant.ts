import type { Waiver } from "../../protocol/verify";
import type { Job } from "../job";
import { addWaivers, waiverFile } from "./waiver-file";

/** Records waivers that the user has just approved, and applies them for the rest of the run. */
export async function grantWaivers({ run, design, seal, waivers }: Job, approved: Waiver[]): Promise<void> {
  const file = waiverFile(design.outDir);
  const wasIntact = !(await seal.broken()).includes(file);
  const added = approved.filter(({ target }) => !waivers.some((waiver) => waiver.target === target));
  await addWaivers(run.workspace, design.outDir, added);
  if (wasIntact) await seal.renew(file);
  waivers.unshift(...added.toReversed());
}
