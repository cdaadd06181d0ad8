import type { FuzzRequest } from "../protocol/fuzz";
import type { RunContext } from "../run/context";
import type { HarnessFile } from "./harness-file";
import type { Subject } from "./languages/language";
import type { FuzzState } from "./state";
import type { Limits } from "./supervisor";

/** The shortest round. Half of it is not worth starting a fuzzer for. */
export const LEAST_SECONDS = 1;

/** What the nodes of one run share, and what a resumed run makes again from its request. */
export interface Job {
  run: RunContext;
  request: FuzzRequest;
  limits: Limits;
  subject: Subject;
  harnessFile: HarnessFile;
  /** Absolute. It outlives the run, so the next one starts where this one ended. */
  corpus: string;
  startedAt: number;
}

/** A key for the Parts of the node that is running. It is the same when a resumed run repeats the node. */
export function stepKey(state: FuzzState): string {
  return `step.${state.path.length}`;
}

/** A part of the state that the supervisor routes on, and that is therefore there. */
export function present<T>(value: T | undefined, name: string): T {
  if (value === undefined) throw new Error(`The node ran without ${name}.`);
  return value;
}
