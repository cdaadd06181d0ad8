import { qualify, simpleName } from "../cpp/names";
import type { CFunction, Variable } from "../declarations";
import { attempt, choice, type Draft, indented, type Made, returnUnless, statementsOf } from "../draft";
import { type CallOptions, hasRepair, type Planner } from "../planner";
import { isFlags, isPositional, isRangeChecked, soundsLikePath, verbs } from "../roles";
import { isBoolean, pointee } from "../types";
import { habitualSetUp, successTest } from "./habits";
import { bestFor, isDestructor, isFile, PARSES, takesData, takesFirst } from "./lifecycle";

const MOST_SETTERS = 31;
const SETS = /\b(?:set|enable|allow)\b/;
/** These change where data or memory comes from, which the rest of the harness relies on. */
const NOT_AN_OPTION =
  /\b(?:input|output|stream|file|buffer|source|read\w*|write\w*|\w*alloc\w*|free|mem\w*|error|user\w*|arg)\b/;

/** The tag of a class and those of all its public bases. */
export function withBases({ api }: Planner, tag: string): string[] {
  const tags = new Set([tag]);
  for (const one of tags) for (const base of api.declarations.classes.get(one)?.bases ?? []) tags.add(base);
  return [...tags];
}

/** True for a public method that can be called on an object of this class: one that no derived class on the way hides. */
export function isMethodOf(planner: Planner, tag: string, { name, member }: CFunction): boolean {
  if (member?.kind !== "method" || !member.isPublic) return false;
  const tags = withBases(planner, tag);
  if (!tags.includes(member.of)) return false;
  const nearer = tags.slice(0, tags.indexOf(member.of)).map((one) => one.replace("struct ", ""));
  return !nearer.some((scope) => planner.api.declarations.functions.has(qualify(scope, simpleName(name))));
}

/** The functions that work on an object: its methods, and those that take it first. A template's arguments would be a guess. */
export function operationsOn(planner: Planner, tag: string): CFunction[] {
  return planner.api.functions.filter(
    (fn) =>
      fn !== planner.target && !fn.variadic && !fn.isTemplate && (takesFirst(fn, tag) || isMethodOf(planner, tag, fn)),
  );
}

/** Says that a call is on this object. */
export function on({ name }: Pick<Made, "name">, fn: CFunction): CallOptions {
  const [first] = fn.parameters;
  return fn.member || !first ? { object: `${name}->` } : { given: [[first, name]] };
}

export function otherParameters(fn: CFunction): Variable[] {
  return fn.member ? fn.parameters : fn.parameters.slice(1);
}

/**
 * Writes a call that runs if the input says so, provided that the rules need assume nothing for it.
 * `write` adds the statements.
 */
export function optionalCall(
  draft: Draft,
  condition: (trial: Draft) => string,
  write: (trial: Draft) => void,
): boolean {
  const written = attempt(draft, (trial) => {
    const body = statementsOf(trial, () => write(trial));
    const isUnchanged = (["guesses", "cleanup", "pieces", "unreleased"] as const).every(
      (key) => trial[key].length === draft[key].length,
    );
    if (!isUnchanged || trial.hasInput !== draft.hasInput) return undefined;
    const test = `if (${condition(trial)})`;
    trial.statements.push(
      ...(body.length === 1 && !/^[^(]*=/.test(body[0] ?? "")
        ? [`${test} ${body[0]}`]
        : [`${test} {`, ...indented(body), "}"]),
    );
    return true;
  });
  return written ?? false;
}

function isOptionSetter(fn: CFunction): boolean {
  const isOption = (parameter: Variable) =>
    parameter.type.kind === "enum" ||
    isBoolean(parameter.type) ||
    (parameter.type.kind === "integer" &&
      (isFlags(fn, parameter) || (isRangeChecked(fn, parameter) && !isPositional(fn, parameter)))) ||
    pointee(parameter.type)?.kind === "function";
  const others = otherParameters(fn);
  return (
    SETS.test(verbs(fn)) &&
    !NOT_AN_OPTION.test(verbs(fn)) &&
    !fn.isStatic &&
    others.length > 0 &&
    others.every(isOption)
  );
}

/** Lets the input decide which of an object's options and handlers are set. Zero bytes set none. */
function varyOptions(draft: Draft, planner: Planner, object: Made, setters: readonly CFunction[]): void {
  let bits: string | undefined;
  let used = 0;
  for (const setter of setters) {
    if (used === MOST_SETTERS) return;
    const condition = (trial: Draft) => {
      bits ??= choice(
        trial,
        `${object.name}_options`,
        Math.min(4, Math.ceil(setters.length / 8)),
        (name, number) => `unsigned ${name} = ${number};`,
      );
      return `${bits} & ${1 << used}`;
    };
    const write = (trial: Draft) => {
      const call = planner.call(trial, setter, on(object, setter));
      trial.statements.push(`${call};`);
    };
    if (optionalCall(draft, condition, write)) used++;
  }
}

/**
 * Does to a new object what the project's callers all do before they call the target, and varies its options.
 * Returns the functions that it always calls.
 */
export function setUpFurther(
  draft: Draft,
  planner: Planner,
  object: Made,
  done: readonly (CFunction | undefined)[],
): CFunction[] {
  const operations = operationsOn(planner, object.tag).filter((fn) => !done.includes(fn) && !isDestructor(fn));
  const starts = (fn: CFunction) => fn.member !== undefined && /^(?:init|initiali[sz]e|setup)$/.test(verbs(fn));
  const isSetUp = (fn: CFunction) =>
    verbs(fn) !== verbs(planner.target) &&
    !fn.member?.isConst &&
    !pointee(fn.member ? fn.returns : (fn.parameters[0]?.type ?? fn.returns))?.isConst &&
    !/\b(?:get|is|has|next)\b/.test(verbs(fn));
  const habitual = habitualSetUp(planner, operations).filter(isSetUp);
  const wanted = habitual.some(starts) ? habitual : [...operations.filter(starts).slice(0, 1), ...habitual];

  draft.making.push(object.tag);
  const called = wanted.filter((fn) =>
    attempt(draft, (trial) => {
      const withData = takesData(fn) && !trial.hasInput && !takesData(planner.target);
      // A second source of data would take the place of the first.
      if (!withData && takesData(fn) && !starts(fn)) return undefined;
      const call = planner.call(trial, fn, { ...on(object, fn), withData });
      return starts(fn) || trial.guesses.length === draft.guesses.length
        ? trial.statements.push(`${call};`)
        : undefined;
    }),
  );
  const setters = operations.filter((fn) => isOptionSetter(fn) && !called.includes(fn));
  if (!hasRepair(planner, "plain-call")) varyOptions(draft, planner, object, setters);
  draft.making.pop();
  draft.objects.push(object);
  return called;
}

/** Has a C object parse the input, for a target that only works on what the object holds. */
export function loadInput(draft: Draft, planner: Planner, object: Made): void {
  const loads = (fn: CFunction) =>
    !fn.isStatic &&
    takesData(fn) &&
    PARSES.test(verbs(fn)) &&
    !fn.parameters.some((parameter) => isFile(parameter.type) || soundsLikePath(parameter));
  draft.making.push(object.tag);
  bestFor(planner.target, operationsOn(planner, object.tag).filter(loads)).some((fn) =>
    attempt(draft, (trial) => {
      const call = planner.call(trial, fn, { ...on(object, fn), withData: true });
      if (!trial.hasInput || trial.guesses.length > draft.guesses.length) return undefined;
      const succeeded = successTest(planner, fn, call);
      if (succeeded) returnUnless(trial, succeeded);
      else trial.statements.push(`${call};`);
      if (!succeeded && fn.returns.kind !== "void")
        trial.guesses.push({
          explains: "state",
          text: `The harness goes on with ${object.name} even if ${fn.name} fails.`,
        });
      return true;
    }),
  );
  draft.making.pop();
}
