import type { Proposal, Verdict } from "../checkers/checker";
import type { Job } from "../job";
import type { Progress } from "../stages/progress";
import type { Stage } from "../stages/stage";

/** Why work on a stage has come to an end. */
export type StageEnding =
  | { kind: "passed" }
  /** Every automatic check has passed, and the user is to be asked. */
  | { kind: "review"; question: string; proposal?: Proposal | undefined }
  | { kind: "stuck"; reason: string };

/** The context of the stage tools: one agent at work on one stage. */
export type StageSession = {
  readonly job: Job;
  readonly stage: Stage;
  /** Why the stage is open again, if it is. */
  readonly news: string[];
  progress: Progress;
  ending?: StageEnding;
  /** A failure of the machine, such as a lost simulator. It is for the user, since the model can do nothing about it. */
  failure?: unknown;
};

export function endingOf({ question, proposal }: Extract<Verdict, { passed: true }>): StageEnding {
  return question ? { kind: "review", question, proposal } : { kind: "passed" };
}
