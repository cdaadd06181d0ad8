import { z } from "zod";
import type { Count, Finding, Outcome } from "./findings";
import { DEFAULT_MUTATION_GATE, type Mutation, type Survivor } from "./grade";
import type { Status } from "./parts";

export const SIMULATOR_CHOICES = ["auto", "verilator", "icarus"] as const;
export type SimulatorChoice = (typeof SIMULATOR_CHOICES)[number];

export const verifyRequestSchema = z.object({
  /** A source file, a filelist or a folder: absolute, or relative to the workspace like the other paths. */
  source: z.string(),
  top: z.string().optional(),
  spec: z.string().optional(),
  config: z.string().optional(),
  params: z.record(z.string(), z.string()).optional(),
  out: z.string().optional(),
  simulator: z.enum(SIMULATOR_CHOICES).optional(),
  interactionMode: z.enum(["standard", "enhanced", "advanced"]).optional(),
  /** Work on every stage, even where an earlier run's work still stands. */
  fresh: z.boolean().optional(),
});
export type VerifyRequest = z.infer<typeof verifyRequestSchema>;

/** Something that the user has decided to accept: a survivor's id, `FILE:LINE` or a finding's folder. */
export interface Waiver {
  kind: "survivor" | "line" | "finding";
  target: string;
  reason: string;
}

export interface WaiveRequest {
  /** The verification's output folder. */
  folder: string;
  targets: string[];
  reason: string;
}

export interface WaiveResult {
  file: string;
  waivers: Waiver[];
}

/** `waived` survivors are in neither `total` nor `survivors`. `gate` is a percentage. */
export type MutationScore = Mutation & { waived: Survivor[]; gate: number };

export interface VerifyReport {
  outcome: Outcome;
  /** What keeps the run from counting as finished. */
  reason?: string;
  scope: "structural" | "functional";
  stages: { name: string; status: Status }[];
  tests: { passed: number; failed: number };
  coverage?: { lines: Count };
  mutation?: MutationScore;
  /** Those that the user has not waived. */
  findings: Finding[];
  waivers?: Waiver[];
  report?: string;
  /** The report as an HTML page. */
  page?: string;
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
  simulator: z
    .enum(SIMULATOR_CHOICES)
    .default("auto")
    .describe(
      "The simulator. `auto` is Verilator, or Icarus where only that is installed or only that takes the design.",
    ),
  maxFailedChecks: z.number().int().positive().default(10).describe("Failed checks in a row that end a run."),
  mutationGate: z
    .number()
    .min(0)
    .max(100)
    .default(DEFAULT_MUTATION_GATE)
    .describe("The percentage of mutants that the tests must kill. 0 turns the gate off."),
});
