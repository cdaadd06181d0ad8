import { z } from "zod";
import type { Count, Finding, Outcome } from "./findings";
import type { Status } from "./parts";

export const verifyRequestSchema = z.object({
  /** A source file, a filelist or a folder: absolute, or relative to the workspace like the other paths. */
  source: z.string(),
  top: z.string().optional(),
  spec: z.string().optional(),
  config: z.string().optional(),
  params: z.record(z.string(), z.string()).optional(),
  out: z.string().optional(),
  interactionMode: z.enum(["standard", "enhanced", "advanced"]).optional(),
});
export type VerifyRequest = z.infer<typeof verifyRequestSchema>;

export interface VerifyReport {
  outcome: Outcome;
  /** What keeps the run from counting as finished. */
  reason?: string;
  scope: "structural" | "functional";
  stages: { name: string; status: Status }[];
  tests: { passed: number; failed: number };
  coverage?: { lines: Count };
  findings: Finding[];
  report?: string;
  /** The run stopped before its last stage, and Resume goes on from there. */
  resumable?: boolean;
}

export const verifySettingsSchema = z.object({
  config: z
    .string()
    .default("")
    .describe(
      "A stage file to use in place of the built-in stages, relative to the workspace. Its model settings are ignored.",
    ),
  maxFailedChecks: z.number().int().positive().default(10).describe("Failed checks in a row that end a run."),
});
