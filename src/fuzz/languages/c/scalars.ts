import type { CFunction, Declarations, Variable } from "./declarations";
import { type Draft, freshName } from "./draft";
import { isFlags, isPositional, isRangeChecked, words } from "./roles";
import { type CType, declare, isBoolean, isCharacter } from "./types";

const SENTINEL = /\b(?:count|max|last|num|end|invalid|force|sentinel|size)$|^(?:num|n)\b|\b(?:num|force)\b/;
/** What a constructor gets for a size or a depth: small enough to fill, large enough to be legal. */
const PLAIN_SIZE = "64";

function choose(draft: Draft, { name, type }: Variable, width: number, value: (number: string) => string): string {
  const variable = freshName(draft, name);
  const statement = `${declare(type, variable)} = ${value(`faultline_number(&fuzz, ${width})`)};`;
  draft.choices.push({ statement, width });
  return variable;
}

function enumerators(type: CType, declarations: Declarations): string[] {
  const all = type.kind === "enum" ? (declarations.enums.get(type.tag) ?? []) : [];
  const real = all.filter((name) => !SENTINEL.test(words(name)));
  return real.length > 0 ? real : all.slice(0, 1);
}

/** A value that varies with the input, for a type or name that makes every value legal. Undefined for any other. */
export function legalValue(
  draft: Draft,
  fn: CFunction,
  variable: Variable,
  declarations: Declarations,
): string | undefined {
  const { type } = variable;
  const names = enumerators(type, declarations);
  if (names.length > 1 && isFlags(fn, variable))
    return choose(draft, variable, 4, (number) => `${number} & (${names.join(" | ")})`);
  if (names.length > 0) {
    return choose(draft, variable, 1, (number) => `(const int[]){${names.join(", ")}}[${number} % ${names.length}]`);
  }
  if (type.kind !== "integer") return undefined;
  if (isBoolean(type) || /^(?:is|has|use|allow|enable)\b/.test(words(variable.name))) {
    return choose(draft, variable, 1, (number) => `${number} & 1`);
  }
  const isLegal =
    isFlags(fn, variable) || isRangeChecked(fn, variable) || (isCharacter(type) && !isPositional(fn, variable));
  return isLegal ? choose(draft, variable, Math.min(type.width, 4), (number) => number) : undefined;
}

/** A number for the target whose legal range is not known. */
export function guessedNumber(draft: Draft, fn: CFunction, variable: Variable): string {
  const { type } = variable;
  const name = freshName(draft, variable.name);
  const width = type.kind === "integer" ? type.width : 4;
  const number = `faultline_number(&fuzz, ${width})`;
  const value = type.kind === "float" ? `(int32_t)${number} / 16.0` : number;
  draft.guessedNumbers.push({ statement: `${declare(type, name)} = ${value};`, width });
  draft.guesses.push({
    explains: isPositional(fn, variable) ? "position" : "number",
    text: `Nothing shows which values of ${variable.name} callers may pass to ${fn.name}.`,
  });
  return name;
}

/** An ordinary value for a number that a set-up call takes. */
export function plainNumber(draft: Draft, fn: CFunction, variable: Variable, declarations: Declarations): string {
  const enumerator = variable.type.kind === "enum" && legalValue(draft, fn, variable, declarations);
  if (enumerator) return enumerator;
  if (isFlags(fn, variable) || isBoolean(variable.type)) return "0";
  const value = isPositional(fn, variable) || /\bdepth\b/.test(words(variable.name)) ? PLAIN_SIZE : "0";
  draft.guesses.push({
    explains: value === "0" ? "setup" : "state",
    text: `The harness guessed ${value} for ${variable.name} of ${fn.name}.`,
  });
  return value;
}
