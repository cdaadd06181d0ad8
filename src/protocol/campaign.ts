import { z } from "zod";
import { findingSchema, outcomeSchema } from "./findings";
import type { FuzzReport, FuzzRequest } from "./fuzz";
import type { VerifyReport, VerifyRequest } from "./verify";

/** What makes a request one for many functions or modules. */
export const campaignSchema = z.object({
  /** A git ref. Only what reaches a change since then is worked on. */
  changed: z.string().optional(),
  /** The cores to use. By default all, up to eight. */
  jobs: z.number().int().positive().max(256).optional(),
});
export type Campaign = z.infer<typeof campaignSchema>;

/** `file` may be a folder. */
export type FuzzCampaignRequest = Omit<FuzzRequest, "function" | "harness"> & Campaign;
/** `out` holds a folder for each module. */
export type VerifyCampaignRequest = Omit<VerifyRequest, "top" | "spec" | "params"> & Campaign;

const countSchema = z.object({ covered: z.number(), total: z.number() });

const rowSchema = z.object({
  /** `error`: work on it could not start or go on. `skipped`: there was no time for it. */
  outcome: z.enum([...outcomeSchema.options, "error", "skipped"]),
  /** In words, for any outcome but `bug` and `clean`. */
  explanation: z.string().optional(),
  /** Of fuzzing, summed over cores; or of the whole verification. */
  seconds: z.number(),
  /** Each is also among the campaign's, and may be in other rows too. */
  findings: z.array(findingSchema),
});
export type Row = z.infer<typeof rowSchema>;

export const fuzzRowSchema = rowSchema.extend({
  target: z.object({ file: z.string(), line: z.number(), function: z.string() }),
  /** Why its graph ended. */
  reason: z.string().optional(),
  path: z.array(z.string()),
  harness: z.string().optional(),
  corpus: z.string().optional(),
  executions: z.number(),
  coverage: z.object({ lines: countSchema, branches: countSchema }).optional(),
});
export type FuzzRow = z.infer<typeof fuzzRowSchema>;

export const verifyRowSchema = rowSchema.extend({
  module: z.string(),
  file: z.string(),
  scope: z.enum(["structural", "functional"]).optional(),
  tests: z.object({ passed: z.number(), failed: z.number() }),
  coverage: z.object({ lines: countSchema }).optional(),
  mutation: z.object({ killed: z.number(), total: z.number() }).optional(),
  report: z.string().optional(),
  page: z.string().optional(),
});
export type VerifyRow = z.infer<typeof verifyRowSchema>;

/**
 * `findings` and `executions` are of all the targets. The fields that describe one function are those of the first with a
 * confirmed bug, or else of the best that ran. With nothing to fuzz there is no `target`, and `reason` is `nothing_changed`.
 */
export interface FuzzCampaignReport extends Omit<FuzzReport, "target"> {
  target?: FuzzReport["target"];
  /** Best first. */
  targets: FuzzRow[];
}

/** `tests` and `mutation` are sums over the modules, and each module is one of the `stages`. */
export interface VerifyCampaignReport extends VerifyReport {
  modules: VerifyRow[];
}
