import type { Dialect } from "./dialect";
import { type CType, declare, unqualified } from "./types";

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

/** An object that the harness has made. `name` is a pointer to it. */
export interface Made {
  name: string;
  tag: string;
}

/** Something that the target gives its caller, as its result or through a parameter. */
export interface Product {
  /** An expression: a pointer, or in C++ the object itself. */
  value: string;
  type: CType;
  mayBeNull: boolean;
  /** The statement that frees it. */
  release: string | undefined;
}

/** A harness's body as it is being written. */
export interface Draft {
  dialect: Dialect;
  /** Statements that take from the end of the input, in this order. Guessed numbers come first, so triage can pin them. */
  guessedNumbers: { statement: string; width: number }[];
  choices: { statement: string; width: number }[];
  pieces: string[];
  /** Statements that pass over an input which the target must not get. */
  guards: string[];
  statements: string[];
  /** In the order of the set-up that each undoes. */
  cleanup: string[];
  callbacks: string[];
  guesses: Guess[];
  /** The user's functions that it calls. */
  calls: string[];
  /** Those of them that come after the target, and use what it made as their declarations allow. */
  followUps: string[];
  /** The objects made for the target. */
  objects: Made[];
  /** What the latest call has made, until it is freed. */
  products: Product[];
  /** The statements that freed those. */
  released: string[];
  /** What the harness may own and does not free, in words. */
  unreleased: string[];
  /** Further headers that it needs: `<name>`, or an absolute path. */
  headers: string[];
  /** The tags of the objects being made, outermost first, so that set-up cannot go round in circles. */
  making: string[];
  names: string[];
  /** A struct that passes data through `next_in` and `next_out`, and the buffer for the latter. */
  stream?: { name: string; output: string };
  /** The bulk of the input has gone to an argument. */
  hasInput: boolean;
}

export function emptyDraft(dialect: Dialect, takenNames: Iterable<string>): Draft {
  return {
    dialect,
    guessedNumbers: [],
    choices: [],
    pieces: [],
    guards: [],
    statements: [],
    cleanup: [],
    callbacks: [],
    guesses: [],
    calls: [],
    followUps: [],
    objects: [],
    products: [],
    released: [],
    unreleased: [],
    headers: [],
    making: [],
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

/** A pointer that faultline.h gives as `void *`, which C++ does not convert by itself. */
export function memoryAs(draft: Draft, spelling: string, memory: string): string {
  return draft.dialect === "c++" && memory.includes("faultline_") ? `(${spelling})${memory}` : memory;
}

/** Declares a variable, and returns its name. */
export function local(draft: Draft, type: CType, wanted: string, value: string): string {
  const name = freshName(draft, wanted);
  draft.statements.push(`${declare(type, name)} = ${memoryAs(draft, unqualified(type), value)};`);
  return name;
}

/** Takes a number of `width` bytes from the input, and returns the variable that `declaration` makes of it. */
export function choice(
  draft: Draft,
  wanted: string,
  width: number,
  declaration: (name: string, number: string) => string,
): string {
  const name = freshName(draft, wanted);
  draft.choices.push({ statement: declaration(name, `faultline_number(&fuzz, ${width})`), width });
  return name;
}

/** Has a statement run at the end. In C++ an exception may come first, so a guard runs it. */
export function undoLater(draft: Draft, statement: string): void {
  draft.cleanup.push(statement);
  if (draft.dialect === "c++") draft.statements.push(`FAULTLINE_DEFER(${statement})`);
}

/** Ends the harness early unless `condition` holds, undoing what was set up so far. */
export function returnUnless(draft: Draft, condition: string): void {
  const failed = /^\w+$/.test(condition) ? `if (!${condition})` : `if (!(${condition}))`;
  const undo = indented(draft.cleanup.toReversed());
  if (draft.dialect === "c++") draft.statements.push(`${failed} return;`);
  else if (undo.length === 0) draft.statements.push(`${failed} return faultline_release();`);
  else draft.statements.push(`${failed} {`, ...undo, "  return faultline_release();", "}");
}

export function indented(statements: readonly string[]): string[] {
  return statements.map((statement) => `  ${statement}`);
}

/** Lets `write` add to the draft. If it meets an obstacle or returns undefined, the draft stays as it was. */
export function attempt<T>(draft: Draft, write: (trial: Draft) => T | undefined): T | undefined {
  const trial = structuredClone(draft);
  try {
    const result = write(trial);
    if (result !== undefined) Object.assign(draft, trial);
    return result;
  } catch (error) {
    if (error instanceof Obstacle) return undefined;
    throw error;
  }
}

/** Takes out of the draft the statements that `write` adds, so that they can go into a block. */
export function statementsOf(draft: Draft, write: () => void): string[] {
  const start = draft.statements.length;
  write();
  return draft.statements.splice(start);
}
