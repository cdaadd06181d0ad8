import type { Count } from "./findings";

/** The percentage of mutants that tests must kill, unless the user sets another. */
export const DEFAULT_MUTATION_GATE = 85;

/** A change to the RTL that no test noticed. */
export interface Survivor {
  /** Stays the same when other statements of the file are edited. */
  id: string;
  file: string;
  line: number;
  /** In one line: `a + b → a - b`. */
  change: string;
  /** The lines before and after, each starting with `-` or `+`. */
  diff: string;
  /** The outputs that it changed under the tests, unchecked. Empty if the stimulus never brought it to an output. */
  changedOutputs: string[];
}

export interface Mutation {
  killed: number;
  total: number;
  survivors: Survivor[];
}

export interface GradeRequest {
  /** An RTL file, a filelist, a cocotb Makefile or its folder. By default, the Makefile beside the tests. */
  source?: string | undefined;
  /** Files of cocotb tests. By default, those that the Makefile names. */
  tests?: string[] | undefined;
  top?: string | undefined;
  params?: Record<string, string> | undefined;
  /** A percentage. */
  gate?: number | undefined;
  maxMutants?: number | undefined;
  seed?: number | undefined;
}

export interface GradeReport {
  tests: { passed: number; failed: number };
  /** Why each failed test failed on the unchanged design. */
  failures: { test: string; message: string }[];
  coverage: { lines: Count };
  mutation: Mutation;
  gate: number;
  /** Whether the share of mutants killed reaches the gate. */
  passed: boolean;
  /** How the mutants were chosen and judged, one sentence each. */
  notes: string[];
}

export function reachesGate({ killed, total }: Pick<Mutation, "killed" | "total">, gate: number): boolean {
  return killed * 100 >= gate * total;
}
