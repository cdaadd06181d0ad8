/** A command of the install plan. */
export interface Step {
  purpose: string;
  command: string;
  args: string[];
  /** True for a package manager, which must not be killed halfway. */
  changesSystem?: boolean;
  /** True when sudo will ask for a password. */
  needsTerminal?: boolean;
  /** True when the steps after this one are worth trying even if it fails. */
  mayFail?: boolean;
}

/** Steps that depend on each other, in order. */
export interface Recipe {
  steps: Step[];
  /** A folder that the steps fill, to be removed unless they all succeed. */
  folder?: string;
  /** A recipe that has to succeed first. */
  after?: Recipe;
}
