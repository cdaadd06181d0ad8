/** Something that the rules had to assume, and the crashes that the assumption could explain. */
export interface Guess {
  /**
   * - `null`: a null dereference
   * - `setup`: that, a division by zero or a failed assertion
   * - `state`: anything but an overrun of the input or of the stack
   * - `memory`: an overrun of any buffer that the harness made
   * - `output`: the same, except for reading past the input
   * - `number`: whatever depends on the number's value
   * - `position`: both `number` and `memory`
   * - `all`: any crash
   */
  explains: "null" | "setup" | "state" | "memory" | "output" | "number" | "position" | "all";
  text: string;
}

/** Why a function cannot be harnessed by rule. */
export class Obstacle extends Error {}

/** A harness's body as it is being written. */
export interface Draft {
  /** Statements that take from the end of the input, in this order. Guessed numbers come first, so triage can pin them. */
  guessedNumbers: { statement: string; width: number }[];
  choices: { statement: string; width: number }[];
  pieces: string[];
  statements: string[];
  /** In the order of the set-up that each undoes. */
  cleanup: string[];
  callbacks: string[];
  guesses: Guess[];
  /** The user's functions that it calls. */
  calls: string[];
  names: string[];
  /** The bulk of the input has gone to an argument. */
  hasInput: boolean;
}

export function emptyDraft(takenNames: Iterable<string>): Draft {
  return {
    guessedNumbers: [],
    choices: [],
    pieces: [],
    statements: [],
    cleanup: [],
    callbacks: [],
    guesses: [],
    calls: [],
    names: ["fuzz", "fuzz_data", "fuzz_size", "free", "fopen", "fclose", "fileno", ...takenNames],
    hasInput: false,
  };
}

/** A variable name that hides no other. */
export function freshName(draft: Draft, wanted: string): string {
  let name = wanted;
  for (let suffix = 2; draft.names.includes(name); suffix++) name = `${wanted}${suffix}`;
  draft.names.push(name);
  return name;
}

/** The name of a `faultline_input` for one more argument: the bulk for the first, and a piece for each later one. */
export function takeInput(draft: Draft, name: string): string {
  if (!draft.hasInput) {
    draft.hasInput = true;
    return "fuzz";
  }
  const piece = freshName(draft, `${name}_input`);
  draft.pieces.push(`faultline_input ${piece} = faultline_piece(&fuzz);`);
  return piece;
}

/** Ends the harness early if `name` is null, undoing what was set up so far. */
export function returnUnless(draft: Draft, name: string): void {
  const undo = draft.cleanup.toReversed().map((statement) => `  ${statement}`);
  if (undo.length === 0) draft.statements.push(`if (!${name}) return faultline_release();`);
  else draft.statements.push(`if (!${name}) {`, ...undo, "  return faultline_release();", "}");
}
