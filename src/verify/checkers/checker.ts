import type { z } from "zod";
import type { Waiver } from "../../protocol/verify";
import type { Evidence } from "../evidence/evidence";
import type { Job } from "../job";
import type { Stage } from "../stages/stage";

/** What a checker may look at. The checkers of one gate share `evidence`, so that the tests run once. */
export type Gate = { job: Job; stage: Stage; evidence: Evidence };

export type Verdict =
  /** `question` is put to the user before the stage closes. */
  { passed: true; message: string; question?: string; proposal?: Proposal } | Refusal;

/** Waivers without which a gate would not pass. They take effect only if the user, shown `detail`, approves. */
export type Proposal = { detail: string; waivers: Waiver[] };

/** `error` tells the agent what to do, and `failedPatterns` to what. `details` is longer evidence, such as tables. */
export type Refusal = { passed: false; error: string; failedPatterns: string[]; details?: string };

/** Decides one condition for closing a stage. Stage files name it in `clss`. */
export type Checker = {
  name: string;
  /** Checked when the stage file loads, before anything runs. */
  args: z.ZodType;
  check(args: unknown, gate: Gate): Promise<Verdict>;
};

export function defineChecker<Args>(checker: {
  name: string;
  args: z.ZodType<Args>;
  check(args: Args, gate: Gate): Promise<Verdict>;
}): Checker {
  return { ...checker, check: (args, gate) => checker.check(checker.args.parse(args), gate) };
}

export function usesChecker(stage: Stage, { name }: Pick<Checker, "name">): boolean {
  return !stage.skip && stage.checkers.some(({ clss }) => clss === name);
}

export function pass(message: string): Verdict {
  return { passed: true, message };
}

const MAX_ITEMS = 40;

/** A refusal: what to do, then the items that it concerns, one to a line. */
export function refuse(advice: string, items: string[] = [], failedPatterns: string[] = []): Refusal {
  const more = items.length > MAX_ITEMS ? [`and ${items.length - MAX_ITEMS} more`] : [];
  const list = [...items.slice(0, MAX_ITEMS), ...more].map((item) => `- ${item}`);
  return { passed: false, error: [advice, ...list].join("\n"), failedPatterns };
}
