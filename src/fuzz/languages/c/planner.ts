import type { Contract } from "./contract";
import type { CFunction, Variable } from "./declarations";
import type { Draft } from "./draft";
import type { Api } from "./lifecycle";

/** The repairs that rules can make to a harness. */
export type Repair = "include-source" | "roomy-results" | "keep-results" | "keep-buffers" | "vary-options";

/** What stays the same while one harness is planned. */
export interface Planner {
  api: Api;
  target: CFunction;
  contract: Contract;
  /** The target's comments or body speak of allocation, so a pointer that it hands over may be the caller's. */
  allocates: boolean;
  repairs: readonly string[];
  /** Writes the arguments of a set-up call, some of which are `given`. */
  setupArguments(draft: Draft, fn: CFunction, given: Map<Variable, string>, withData: boolean): string;
}

export function hasRepair({ repairs }: Pick<Planner, "repairs">, repair: Repair): boolean {
  return repairs.includes(repair);
}
