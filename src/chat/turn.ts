import type { RunContext } from "../run/context";
import type { FixLedger } from "./fixes/ledger";
import type { Modes } from "./modes";

/** What the tools of one chat turn share. */
export interface Turn extends RunContext {
  modes: Modes;
  fixes: FixLedger;
  /** The titles of the questions that nobody answered. */
  unanswered: string[];
}
