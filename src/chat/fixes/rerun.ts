import { readdir } from "node:fs/promises";
import path from "node:path";
import { z } from "zod";
import { UserError } from "../../protocol/errors";
import type { Finding } from "../../protocol/findings";
import { verifyRequestSchema } from "../../protocol/verify";
import { readFinding } from "../../run/findings";
import type { Job } from "../../run/saved-runs";
import type { Workspace } from "../../workspace/workspace";

const fuzzEvidence = z.object({
  target: z.object({ file: z.string(), function: z.string() }),
  harnessOrigin: z.string(),
});

const verifyEvidence = z.object({
  top: z.string(),
  out: z.string(),
  /** The first release did not store it. */
  request: verifyRequestSchema
    .pick({ top: true, params: true, simulator: true })
    .extend({ path: z.string() })
    .optional(),
});

/** The run that found a finding, as it can be done again with no model. */
export async function jobThatFound(workspace: Workspace, finding: Finding): Promise<Job> {
  const { mode, evidence, folder } = await readFinding(workspace, finding.dir);
  const verify = mode === "verify" ? verifyEvidence.safeParse(evidence).data : undefined;
  if (verify) {
    const { path: source = finding.file, top = verify.top, params, simulator } = verify.request ?? {};
    return { mode: "verify", request: { source, top, params, simulator, out: verify.out } };
  }
  const fuzz = fuzzEvidence.safeParse(evidence).data;
  if (!fuzz) throw new UserError(`${finding.dir} does not say which run found it.`);
  // Rules would write another harness than a model or the user did, and might not reach the bug.
  // A leak's harness is a copy that only probes for it.
  const own =
    fuzz.harnessOrigin === "rule" || finding.kind === "leak"
      ? undefined
      : (await readdir(folder)).find((name) => /^harness\./.test(name));
  return { mode: "fuzz", request: { ...fuzz.target, harness: own && workspace.relative(path.join(folder, own)) } };
}
