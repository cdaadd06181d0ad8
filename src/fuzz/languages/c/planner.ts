import type { Contract } from "./contract";
import type { CFunction, Variable } from "./declarations";
import type { Draft } from "./draft";
import type { Api } from "./rules/lifecycle";
import type { Habits } from "./usage";

/** The repairs that rules can make to a harness. */
export type Repair =
  "plain-call" | "include-source" | "roomy-results" | "keep-results" | "keep-buffers" | "vary-options";

/** What stays the same while one harness is planned. */
export interface Planner {
  api: Api;
  target: CFunction;
  contract: Contract;
  /** The target's comments or body speak of allocation, so a pointer that it hands over may be the caller's. */
  allocates: boolean;
  habits: Habits;
  repairs: readonly string[];
  /** Writes a call of another function than the target, and before it what its arguments need. */
  call(draft: Draft, fn: CFunction, options?: CallOptions): string;
}

export interface CallOptions {
  given?: Iterable<[Variable, string]>;
  /** What a method is called on, with its `.` or `->`. Without it, an object is made. */
  object?: string | undefined;
  /** Its buffers and strings get the fuzzer's bytes. */
  withData?: boolean;
}

export function hasRepair({ repairs }: Pick<Planner, "repairs">, repair: Repair): boolean {
  return repairs.includes(repair);
}
