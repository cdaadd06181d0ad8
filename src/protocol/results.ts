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
export type AskResult = { text: string; parts: Part[] } & RunFacts;
