import { z } from "zod";
import { UserError } from "../protocol/errors";
import type { Replayed } from "../protocol/findings";
import type { RunContext } from "../run/context";
import type { SavedFinding } from "../run/findings";
import { languageOf } from "./languages";

const site = z.object({ file: z.string(), function: z.string() });
const evidenceSchema = z.object({
  target: site,
  /** The public function that the harness calls, where that is not the target. */
  entry: site.optional(),
  /** Where a harness of the user's looks for its own includes. */
  harnessFolder: z.string().optional(),
});

/** Runs a fuzz finding's input on today's source. */
export async function replayFuzzFinding(
  run: RunContext,
  { folder, finding, evidence }: SavedFinding,
): Promise<Replayed> {
  const { workspace } = run;
  const parsed = evidenceSchema.safeParse(evidence);
  if (!parsed.success) throw new UserError(`${finding.dir}/finding.json names no function. Fuzz the function again.`);
  const { target, entry = target, harnessFolder } = parsed.data;
  const file = workspace.existing(entry.file);
  const includes = harnessFolder === undefined ? undefined : workspace.absolute(harnessFolder);
  const subject = await languageOf(entry.file).open(run, file, entry.function, includes);
  return subject.replay(folder, finding);
}
