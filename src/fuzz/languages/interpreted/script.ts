import type { ProcessSpec } from "../../../process/run";
import type { RunContext } from "../../../run/context";
import type { Harness, Reproduction, Site, Subject } from "../language";
import type { Thrown } from "./protocol";

/** What a language and a project say about exceptions. */
export interface ExceptionRules {
  /** The classes that a slip in the code causes, such as `TypeError`. Any other is a way of refusing an input. */
  slips: readonly string[];
  /** The classes that show a broken set-up, as a missing module does. No run is clean if every input ends in one. */
  setUpErrors?: readonly string[];
  /** Why callers know to expect it, such as "parse documents it". Undefined if nothing says so. */
  promised(thrown: Thrown): string | undefined;
}

/** Why a fault may not be the code's. With `isHarness` the harness is repaired; otherwise the finding stays unconfirmed. */
export interface Doubt {
  reason: string;
  isHarness: boolean;
}

type Own =
  "target" | "slug" | "extension" | "guide" | "supportFiles" | "analyze" | "reference" | "prototype" | "repair";

/** One function in an interpreted language: all that differs between such languages. `subjectOf` does the rest. */
export interface Script extends Pick<Subject, Own> {
  readonly run: RunContext;
  readonly exceptions: ExceptionRules;
  /** How many levels of nesting are sure to fill the stack. */
  readonly overflowDepth: number;
  /** `file` is absolute. False for the harness, the language's library and installed packages. */
  isUserCode(file: string): boolean;
  /** How to start the driver. The job's path is added to `args`; the sandbox and a scratch folder to work in are given. */
  driver(): Promise<Pick<ProcessSpec, "command" | "args" | "env" | "reads"> & { writes?: string[] }>;
  /** Why the harness did not load, with the fix. */
  loadFailure(thrown: Thrown): string;
  /** Inputs to start from, beside the project's data files: the literals in its tests and docs. */
  samples(): Promise<Buffer[]>;
  /** The literals in the code that the target can reach. */
  words(): Promise<Buffer[]>;
  /** How many bytes at the end of an input the harness takes for other arguments. Seeds get that many zeros. */
  tail(harness: Harness): number;
  /** Whether the fault may come of how the harness calls, as of an argument whose type was guessed. */
  doubt(found: Reproduction, thrown: Thrown): Promise<Doubt | undefined>;
  /** The public functions that lead to an internal target, likeliest first. `through` names some to try first. */
  publicCallers(through: readonly Omit<Site, "line">[]): Promise<Script[]>;
  /**
   * What reproduces a finding in `folder` without Faultline. `files` go beside `input` and the harness. `command` is shell
   * text, run in the workspace with `$finding` set, which exits 1 while the bug is there, 0 once it is fixed and else 2.
   */
  reproducer(
    found: Reproduction,
    folder: string,
    thrown?: Thrown,
  ): Promise<{ files: Record<string, string>; command: string }>;
}
