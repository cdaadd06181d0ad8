import type { FuzzCampaignReport, VerifyCampaignReport } from "./campaign";
import type { Usage } from "./events";
import type { Finding, Outcome } from "./findings";
import type { FuzzReport } from "./fuzz";
import type { FixStatus, Part } from "./parts";
import type { VerifyReport } from "./verify";

/** What every run's result carries. `model` is `PROVIDER/NAME`, or `none` for a run by rule. */
export interface RunFacts {
  sessionId: string;
  model: string;
  usage: Usage;
}

export type FuzzResult = FuzzReport & RunFacts;
export type VerifyResult = VerifyReport & RunFacts;
export type FuzzCampaignResult = FuzzCampaignReport & RunFacts;
export type VerifyCampaignResult = VerifyCampaignReport & RunFacts;

/** What the evidence after the last edit says of a finding. No model has a say in it. */
export interface FixVerdict {
  status: FixStatus;
  finding: Finding;
  /** The evidence, in Markdown. */
  reason: string;
  /** What the fresh run found that was not there before the edits. */
  fresh?: Finding[];
}

export interface ChatReport {
  text: string;
  /** Why the turn ended without a whole answer, or left something undone for want of an approval. */
  unfinished?: string;
  /** Where the turn fuzzed, verified or checked a fix: how the code stands at its end. */
  outcome?: Outcome;
  fixes?: FixVerdict[];
}

export type AskResult = ChatReport & { parts: Part[] } & RunFacts;
