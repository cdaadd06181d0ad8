import type { Usage } from "./events";
import type { FuzzReport } from "./fuzz";
import type { Part } from "./parts";
import type { VerifyReport } from "./verify";

/** What every run's result carries. `model` is `PROVIDER/NAME`, or `none` for a run by rule. */
export interface RunFacts {
  sessionId: string;
  model: string;
  usage: Usage;
}

export type FuzzResult = FuzzReport & RunFacts;
export type VerifyResult = VerifyReport & RunFacts;
/** `unfinished` says why the turn ended without a whole answer, if it did. */
export type AskResult = { text: string; unfinished?: string; parts: Part[] } & RunFacts;
