import { z } from "zod";
import type { Count, Finding, Outcome } from "./findings";

export const fuzzRequestSchema = z.object({
  /** Absolute, or relative to the workspace. */
  file: z.string(),
  /** A name or `:LINE`. Without it, the file's best target. */
  function: z.string().optional(),
  /** Seconds of fuzzing for the whole run; the setting `fuzz.time` by default. */
  time: z.number().positive().optional(),
  /** Fuzzer processes that share the corpus. */
  jobs: z.number().int().positive().max(256).optional(),
  seed: z.number().int().nonnegative().optional(),
  /** The user's own harness, to run and triage in place of a generated one. */
  harness: z.string().optional(),
  keepGoing: z.boolean().optional(),
});
export type FuzzRequest = z.infer<typeof fuzzRequestSchema>;

export interface FuzzReport {
  outcome: Outcome;
  /** Why the graph ended, such as `true_bug` or `coverage_target_met`. */
  reason: string;
  /** For an inconclusive run: what stood in the way, in words. */
  explanation?: string;
  /** The function that was fuzzed. */
  target: { file: string; line: number; function: string };
  /** The nodes visited, without the supervisor. */
  path: string[];
  harness?: string;
  corpus?: string;
  executions: number;
  firstExecutionMs?: number;
  coverage?: { lines: Count; branches: Count };
  findings: Finding[];
}

const count = (initial: number, description: string) =>
  z.number().int().nonnegative().default(initial).describe(description);
const amount = (initial: number, description: string) =>
  z.number().nonnegative().default(initial).describe(description);

export const fuzzSettingsSchema = z.object({
  time: z.number().positive().default(60).describe("Seconds of fuzzing for a whole run."),
  python: z
    .string()
    .default("")
    .describe("The Python interpreter or environment to fuzz with. Empty for the project's own."),
  roundShare: z.number().positive().max(1).default(0.25).describe("The most of that time that one round takes."),
  maxSupervisorCalls: count(50, "A run ends after more supervisor decisions than this."),
  maxErrors: count(5, "A run ends after more nodes than this have thrown."),
  maxRetries: count(3, "Repairs of a harness in a row."),
  maxNodeVisits: count(10, "A run ends when one node was visited more often than this."),
  maxIterations: count(5, "Rounds of fuzzing before a run ends."),
  stableRounds: count(3, "Rounds in a row with little gain after which coverage is stable."),
  stableGain: amount(1, "Points of coverage under which a round has little gain."),
  continueGain: amount(5, "Points of coverage over which a round earns another with the same harness."),
  coverageTarget: amount(50, "Per cent of coverage at which the harness is good enough."),
});
