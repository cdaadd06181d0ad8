import { z } from "zod";

/** A line, counted from 1, and how often something on it ran. A tool that only knows whether it did gives 0 or 1. */
const runsSchema = z.tuple([z.number().int().positive(), z.number().nonnegative()]);

/** What a run covered of one source file, in any language. */
export const fileCoverageSchema = z.object({
  /** Relative to the workspace. */
  file: z.string(),
  /** Each line that can run, once. */
  lines: z.array(runsSchema),
  /** Each way that a branch can go, so an `if` has two entries for its line. */
  branches: z.array(runsSchema).optional(),
});
export type FileCoverage = z.infer<typeof fileCoverageSchema>;
