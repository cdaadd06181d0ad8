import { z } from "zod";

export const outcomeSchema = z.enum(["bug", "clean", "inconclusive"]);
export type Outcome = z.infer<typeof outcomeSchema>;

export interface Count {
  covered: number;
  total: number;
}

const frameSchema = z.object({ file: z.string(), line: z.number().int(), function: z.string() });
type Frame = z.infer<typeof frameSchema>;

/** `file` and `dir` are relative to the workspace. */
export const findingSchema = z.object({
  kind: z.string(),
  verdict: z.enum(["confirmed", "unconfirmed"]),
  message: z.string(),
  file: z.string(),
  line: z.number().int(),
  function: z.string().optional(),
  dir: z.string(),
  /** Why the verdict holds; for an unconfirmed finding, what is missing. */
  reason: z.string().optional(),
  /** A crash's first frames in the user's code, innermost first. */
  stack: z.array(frameSchema).optional(),
});
export type Finding = z.infer<typeof findingSchema>;

/** The outcome follows the evidence: `finished` says that the run did enough to call the code clean. */
export function outcomeOf(findings: readonly Pick<Finding, "verdict">[], finished: boolean): Outcome {
  if (findings.some((finding) => finding.verdict === "confirmed")) return "bug";
  return finished && findings.length === 0 ? "clean" : "inconclusive";
}

/** What a finding's input or test does on today's source. A replay that cannot tell throws a `UserError` instead. */
export interface Replayed {
  status: "present" | "fixed";
  message: string;
  /** The sanitizer's report, or the test's log. */
  details?: string;
  /** Where a crash is in today's source, innermost frame first. */
  stack?: Frame[];
}

export interface ReplayReport extends Replayed {
  /** As it was saved. */
  finding: Finding;
}
