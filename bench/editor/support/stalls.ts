// What `stall-suite.ts` hands to the benchmark.
export const RESULTS_FILE = "stalls.json";

/** A stall that the suite makes on purpose, to show that it would see one. */
export const CONTROL_MS = 200;

export interface Stall {
  /** The longest time between two ticks of a timer. */
  longestMs: number;
  /** How much of that the thread waited for a core. */
  queuedMs: number;
  /** The longest such time, were a core always free. */
  ownLongestMs: number;
  seconds: number;
}

export type Stalls = Record<"idle" | "fuzz" | "verify" | "index" | "control", Stall>;
