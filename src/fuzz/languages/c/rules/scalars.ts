import { simpleName } from "../cpp/names";
import type { CFunction, Declarations, Variable } from "../declarations";
import { choice, type Draft, freshName } from "../draft";
import { hasFallback, isFlags, isLength, isPositional, isRangeChecked, words } from "../roles";
import { type CType, declare, isBoolean, isCharacter, unqualified } from "../types";

const SENTINEL = /\b(?:count|max|last|num|end|invalid|force|sentinel|size)$|^(?:num|n)\b|\b(?:num|force)\b/;
/** What a constructor gets for a size or a depth: small enough to fill, large enough to be legal. */
const PLAIN_SIZE = "64";

function choose(draft: Draft, { name, type }: Variable, width: number, value: (number: string) => string): string {
  const cast = (text: string) =>
    draft.dialect === "c++" && type.kind === "enum" ? `(${unqualified(type)})(${text})` : text;
  return choice(draft, name, width, (variable, number) => `${declare(type, variable)} = ${cast(value(number))};`);
}

/** One of some constants. Zero bytes give the first. */
export function oneOf(draft: Draft, variable: Variable, constants: readonly string[]): string {
  const table = freshName(draft, `${variable.name}_values`);
  const values = [...new Set(constants)];
  draft.choices.push({
    statement: `const ${declare(variable.type, table)}[] = {${values.map((value) => (draft.dialect === "c++" && !value.startsWith(unqualified(variable.type)) ? `(${unqualified(variable.type)})${value}` : value)).join(", ")}};`,
    width: 0,
  });
  return choice(
    draft,
    variable.name,
    1,
    (name, number) => `${declare(variable.type, name)} = ${table}[${number} % ${values.length}];`,
  );
}

function enumerators(type: CType, declarations: Declarations): string[] {
  const all = type.kind === "enum" ? (declarations.enums.get(type.tag) ?? []) : [];
  const real = all.filter((name) => !SENTINEL.test(words(simpleName(name))));
  return real.length > 0 ? real : all.slice(0, 1);
}

/** A value that varies with the input, for a type or name that makes every value legal. Undefined for any other. */
export function legalValue(
  draft: Draft,
  fn: CFunction,
  variable: Variable,
  declarations: Declarations,
): string | undefined {
  const { type, defaultValue } = variable;
  const names = enumerators(type, declarations);
  // Zero bytes give the default argument.
  const varied = (bits: string) => (defaultValue ? `(uint64_t)(${defaultValue}) ^ (${bits})` : bits);
  if (names.length > 1 && isFlags(fn, variable)) {
    const mask = names.map((name) => (draft.dialect === "c" ? name : `(uint64_t)${name}`)).join(" | ");
    return choose(draft, variable, 4, (number) => varied(`${number} & (${mask})`));
  }
  if (names.length > 0) return oneOf(draft, variable, defaultValue ? [defaultValue, ...names] : names);
  if (type.kind !== "integer") return undefined;
  if (isBoolean(type) || /^(?:is|has|use|allow|enable)\b/.test(words(variable.name))) {
    return choose(draft, variable, 1, (number) => varied(`${number} & 1`));
  }
  const isLegal =
    isFlags(fn, variable) || isRangeChecked(fn, variable) || (isCharacter(type) && !isPositional(fn, variable));
  return isLegal ? choose(draft, variable, Math.min(type.width, 4), varied) : undefined;
}

/** A number for the target whose legal range is not known. */
export function guessedNumber(draft: Draft, fn: CFunction, variable: Variable): string {
  const { type } = variable;
  const name = freshName(draft, variable.name);
  const width = type.kind === "integer" ? type.width : 4;
  const number = `faultline_number(&fuzz, ${width})`;
  const cast = draft.dialect === "c++" && type.kind !== "integer" ? `(${unqualified(type)})` : "";
  const value = type.kind === "float" ? `(int32_t)${number} / 16.0` : cast + number;
  draft.guessedNumbers.push({ statement: `${declare(type, name)} = ${value};`, width });
  draft.guesses.push({
    explains: isPositional(fn, variable) ? "position" : "number",
    text: `Nothing shows which values of ${variable.name} callers may pass to ${fn.name}.`,
  });
  return name;
}

/** True for an enum, a boolean or a set of flags. */
export function isSwitch(fn: CFunction, variable: Variable): boolean {
  return variable.type.kind === "enum" || isFlags(fn, variable) || isBoolean(variable.type);
}

/** The parameter with an enum's type, if it is a plain number that callers or the body hold against one of its constants. */
export function asEnum(
  fn: CFunction,
  variable: Variable,
  passed: readonly string[],
  { enums }: Declarations,
): Variable {
  if (variable.type.kind !== "integer" || isPositional(fn, variable)) return variable;
  const compared = [
    ...fn.body.matchAll(new RegExp(String.raw`(?<![\w.>])${variable.name}\s*(?:[!=]=|&)\s*([\w:]+)`, "g")),
  ];
  const named = [...passed, ...compared.map(([, constant]) => constant)];
  // An enum with no name is often a bag of unrelated constants.
  const [tag] =
    [...enums].find(
      ([name, constants]) => !name.startsWith("enum 0x") && constants.some((constant) => named.includes(constant)),
    ) ?? [];
  return tag ? { ...variable, type: { ...variable.type, kind: "enum", tag } } : variable;
}

/** An ordinary value for a number that a set-up call takes. */
export function plainNumber(draft: Draft, fn: CFunction, variable: Variable, declarations: Declarations): string {
  const isOption = isSwitch(fn, variable) || (isRangeChecked(fn, variable) && !isLength(variable));
  const option = isOption && legalValue(draft, fn, variable, declarations);
  if (option) return option;
  // As in `size ? size : DEFAULT`, the callee has a value of its own for zero.
  if (hasFallback(fn, variable)) return "0";
  const said = words(variable.name);
  const value = /\blevel\b/.test(said) ? "1" : isPositional(fn, variable) || /\bdepth\b/.test(said) ? PLAIN_SIZE : "0";
  draft.guesses.push({
    explains: value === "0" ? "setup" : "state",
    text: `The harness guessed ${value} for ${variable.name} of ${fn.name}.`,
  });
  return draft.dialect === "c" ? value : `(${unqualified(variable.type)})${value}`;
}
