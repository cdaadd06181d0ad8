import { simpleName } from "../cpp/names";
import type { CFunction, Variable } from "../declarations";
import type { Planner } from "../planner";
import { verbs, words } from "../roles";
import { isBoolean } from "../types";
import type { CallSite, Habits } from "../usage";
import { bestFor, handover, isDestructor } from "./lifecycle";

/** A string with a slash may be a path outside the scratch folder. */
const LITERAL = /^(?:-?\d[\w.]*|NULL|nullptr|true|false|"(?:\\.|[^"\\/])*"|'(?:\\.|[^'\\])')$/;

const ENOUGH_CALLERS = 3;
const PREPARES =
  /\b(?:set|setup|init\w*|prepare|config\w*|calibrate|open|begin|start|reset|register|add|attach|bind|enable|use|load|alloc\w*|reserve)\b/;
/** C may lack these words. */
const PORTABLE: Record<string, string> = { true: "1", false: "0", nullptr: "NULL" };

function isConstant({ constants }: Habits, text: string): boolean {
  return text.split("|").every((part) => LITERAL.test(part.trim()) || constants.has(part.trim()));
}

function sitesOf({ habits, target }: Planner, fn: CFunction): CallSite[] {
  const sites = habits.usages.flatMap((usage) => (fn === target ? [usage.call] : [...usage.before, ...usage.after]));
  return sites.filter(({ name, args }) => name === simpleName(fn.name) && args.length === fn.parameters.length);
}

/** What callers pass for a parameter, as they write it, the commonest first. */
export function passedFor(planner: Planner, fn: CFunction, parameter: Variable): string[] {
  const passed = sitesOf(planner, fn).flatMap(({ args }) => args[fn.parameters.indexOf(parameter)] ?? []);
  const count = (text: string) => passed.filter((other) => other === text).length;
  return [...new Set(passed)].sort((a, b) => count(b) - count(a));
}

/** Those of them that mean the same in a harness. */
export function constantsFor(planner: Planner, fn: CFunction, parameter: Variable): string[] {
  const constants = passedFor(planner, fn, parameter).filter((text) => isConstant(planner.habits, text));
  return constants.map((text) => PORTABLE[text] ?? text);
}

/** Puts first the makers of an object that callers use before the target, under whatever name. */
export function habitualMakers(planner: Planner, tag: string, named: readonly CFunction[]): CFunction[] {
  const { api, target } = planner;
  const isUsed = (fn: CFunction) => fn !== target && !fn.variadic && sitesOf(planner, fn).length > 0;
  const unnamed = api.functions.filter((fn) => !fn.member && isUsed(fn) && handover(fn, tag, api));
  const [best] = named;
  // Callers also use makers with many arguments, which the rules would have to guess.
  const isSimple = (fn: CFunction) => isUsed(fn) && fn.parameters.length <= (best?.parameters.length ?? 0);
  return [...new Set([...named.filter(isSimple), ...named, ...bestFor(target, unnamed)])];
}

/**
 * The functions that every caller calls on an object between making it and calling the target, in the first one's order.
 * `candidates` are those that take such an object.
 */
export function habitualSetUp({ habits }: Planner, candidates: readonly CFunction[]): CFunction[] {
  const sequences = habits.usages
    .map(({ call, before }) =>
      before.filter(
        ({ subject }) =>
          subject && [call.subject, ...call.args.map((text) => text.replace(/^&/, ""))].includes(subject),
      ),
    )
    // What came before the object was last destroyed was done to another.
    .map((sequence) => sequence.slice(sequence.findLastIndex(isDestructor) + 1))
    .filter((sequence) => sequence.length > 0);
  const [first = []] = sequences;
  const shared = first.filter(({ name }) => sequences.every((sequence) => sequence.some((site) => site.name === name)));
  const called = shared.flatMap(
    ({ name, args }) =>
      candidates.find((fn) => simpleName(fn.name) === name && fn.parameters.length >= args.length) ?? [],
  );
  // One caller, such as a test, does much to an object that the target does not need.
  return [...new Set(called)].filter((fn) => sequences.length >= ENOUGH_CALLERS || PREPARES.test(verbs(fn)));
}

/** A condition that holds if `result` of a call says that it went well. Undefined if neither its type nor its callers show how. */
export function successTest(planner: Planner, fn: CFunction, result: string): string | undefined {
  const { returns } = fn;
  if (returns.kind === "pointer" || isBoolean(returns)) return result;
  if (returns.kind !== "integer" && returns.kind !== "enum") return undefined;
  for (const { goesOnIf } of sitesOf(planner, fn)) {
    if (goesOnIf && isConstant(planner.habits, goesOnIf.value))
      return `${result} ${goesOnIf.operator} ${goesOnIf.value}`;
  }
  const enumerators = returns.kind === "enum" ? planner.api.declarations.enums.get(returns.tag) : undefined;
  const good = enumerators?.find((name) => /\b(?:ok|okay|success|no error)$/.test(words(name)));
  return good && `${result} == ${good}`;
}
