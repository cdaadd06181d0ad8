import { z } from "zod";
import { UserError } from "../protocol/errors";
import type { Replayed } from "../protocol/findings";
import type { DebugLaunch } from "../protocol/overview";
import type { RunContext } from "../run/context";
import type { SavedFinding } from "../run/findings";
import { languageOf } from "./languages";
import type { Subject } from "./languages/language";

const site = z.object({ file: z.string(), function: z.string() });
const evidenceSchema = z.object({
  target: site,
  /** The public function that the harness calls, where that is not the target. */
  entry: site.optional(),
  /** Where a harness of the user's looks for its own includes. */
  harnessFolder: z.string().optional(),
});

function subjectOf(run: RunContext, { finding, evidence }: SavedFinding): Promise<Subject> {
  const { workspace } = run;
  const parsed = evidenceSchema.safeParse(evidence);
  if (!parsed.success) throw new UserError(`${finding.dir}/finding.json names no function. Fuzz the function again.`);
  const { target, entry = target, harnessFolder } = parsed.data;
  const file = workspace.existing(entry.file);
  const includes = harnessFolder === undefined ? undefined : workspace.absolute(harnessFolder);
  return languageOf(entry.file).open(run, file, entry.function, includes);
}

/** Runs a fuzz finding's input on today's source. */
export async function replayFuzzFinding(run: RunContext, saved: SavedFinding): Promise<Replayed> {
  return (await subjectOf(run, saved)).replay(saved.folder, saved.finding);
}

/** Builds a finding's harness against today's source, for a debugger. */
export async function debugFuzzFinding(run: RunContext, saved: SavedFinding): Promise<DebugLaunch> {
  const subject = saved.mode === "fuzz" ? await subjectOf(run, saved) : undefined;
  if (subject?.debug) return subject.debug(saved.folder, saved.finding);
  const means = subject ? "reproduce.sh" : "README.md";
  throw new UserError(
    `Only a finding in C or C++ opens in a debugger. To run this one, see ${saved.finding.dir}/${means}.`,
  );
}
