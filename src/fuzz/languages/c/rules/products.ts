// What becomes of the things that the target gives its caller: they are used as a caller would use them, and then freed.
import { simpleName } from "../cpp/names";
import type { CFunction, Variable } from "../declarations";
import { choice, type Draft, freshName, indented, type Product, statementsOf } from "../draft";
import { hasRepair, type Planner } from "../planner";
import { verbs } from "../roles";
import { type CType, declare, isWritable, objectType, pointee } from "../types";
import { bestFor, destruction, findFree, isDestructor } from "./lifecycle";
import { isMethodOf, optionalCall, withBases } from "./set-up";

const MOST_FOLLOW_UPS = 8;
/** Functions that walk a whole object, whatever it holds. */
const WALKS =
  /\b(?:print|dumps?|dumpb|seriali[sz]e|stringify|render|emit|encode|save|write|to (?:\w+ )?(?:string|str)|duplicate|dup|copy|clone|equals?|compare)\b/;

/** The statement that frees a pointer which `maker` handed over. */
function releaseOf(draft: Draft, planner: Planner, maker: CFunction, value: string, type: CType): string | undefined {
  const allocates = maker !== planner.target || planner.allocates;
  const found = findFree(type, maker, planner.api, allocates);
  const isNamed = (fn: CFunction) =>
    planner.contract.freedBy?.includes(fn.name) &&
    fn.parameters.length === 1 &&
    fn.parameters.every((only) => only.type.spelling === type.spelling);
  const named = maker === planner.target ? planner.api.functions.find(isNamed) : undefined;
  const free = hasRepair(planner, "keep-results") ? undefined : (named ?? found);
  if (!free) {
    if (allocates && (!pointee(type)?.isConst || maker === planner.target))
      draft.unreleased.push(`The harness does not free the ${type.spelling} that ${maker.name} gives.`);
    return undefined;
  }
  if (typeof free === "string") return free.startsWith("delete") ? `${free} ${value};` : `${free}(${value});`;
  draft.calls.push(free.name);
  return destruction(free, value);
}

/** Notes a pointer that `maker` handed over, to be freed once the call is done. */
export function keepPointer(draft: Draft, planner: Planner, maker: CFunction, value: string, type: CType): void {
  const release = releaseOf(draft, planner, maker, value, type);
  draft.products.push({ value, type, mayBeNull: true, release: release && `if (${value}) ${release}` });
}

/** Writes a call as a statement. A result is stored, so that no optimiser drops the call, and its name is returned. */
export function callStatement(draft: Draft, planner: Planner, fn: CFunction, call: string): string | undefined {
  const { returns, member } = fn;
  const isConstructor = member?.kind === "constructor";
  if (returns.kind === "void" && !isConstructor) {
    draft.statements.push(`${call};`);
    return undefined;
  }
  const result = freshName(draft, "result");
  if (isConstructor) {
    const owner = call.slice(0, call.indexOf("("));
    draft.statements.push(`std::unique_ptr<${owner}> ${result}(new ${call});`);
    return result;
  }
  const isSpelt = draft.dialect === "c" && returns.kind !== "unknown";
  draft.statements.push(
    `${isSpelt ? declare(returns, result) : `${draft.dialect === "c" ? "__auto_type " : "auto &&"}${result}`} = ${call};`,
  );
  if (returns.kind === "pointer" && !returns.reference) keepPointer(draft, planner, fn, result, returns);
  else if (returns.kind === "record" && !returns.reference) keepValue(draft, planner, fn, result, returns);
  else if (returns.kind === "standard" && returns.name.endsWith("_ptr") && returns.of[0]) {
    draft.products.push({ value: `${result}.get()`, type: returns.of[0], mayBeNull: true, release: undefined });
  }
  return result;
}

function keepValue(draft: Draft, planner: Planner, fn: CFunction, name: string, type: CType & { tag: string }): void {
  const { classes, records } = planner.api.declarations;
  const owns =
    !classes.get(type.tag)?.hasBehaviour && records.get(type.tag)?.some((field) => field.type.kind === "pointer");
  const isItsDestructor = (other: CFunction) =>
    !other.member && other.parameters.length === 1 && isDestructor(other) && isAbout(other.parameters[0], [type.tag]);
  const destructor =
    owns && !hasRepair(planner, "keep-results") ? planner.api.functions.find(isItsDestructor) : undefined;
  if (destructor) draft.calls.push(destructor.name);
  else if (owns)
    draft.unreleased.push(`The harness does not free what is in the ${type.spelling} that ${fn.name} returns.`);
  const release =
    destructor && destruction(destructor, destructor.parameters[0]?.type.kind === "pointer" ? `&${name}` : name);
  draft.products.push({ value: `&${name}`, type, mayBeNull: false, release });
}

function isAbout(parameter: Variable | undefined, tags: readonly string[]): boolean {
  const object = parameter && objectType(parameter.type);
  return object?.kind === "record" && tags.includes(object.tag);
}

/** The functions that print, copy or compare an object without changing it. */
function walkersOf(planner: Planner, tag: string): CFunction[] {
  const tags = withBases(planner, tag);
  const walks = (fn: CFunction) => {
    if (fn.member) return fn.member.isConst && isMethodOf(planner, tag, fn);
    const taken = fn.parameters.filter((parameter) => isAbout(parameter, tags));
    const others = fn.parameters.filter(
      (parameter) => objectType(parameter.type).kind === "record" && !taken.includes(parameter),
    );
    const isWrittenTo =
      taken.some(({ type }) => isWritable(type)) &&
      (taken.length > 1 || /\b(?:write|emit|encode|save)\b/.test(verbs(fn)));
    return taken.length > 0 && others.length === 0 && !isWrittenTo && !fn.isStatic;
  };
  const all = planner.api.functions.filter(
    (fn) =>
      fn !== planner.target &&
      !fn.variadic &&
      !fn.isTemplate &&
      WALKS.test(verbs(fn)) &&
      !/\b(?:file|fd)\b/.test(verbs(fn)),
  );
  const shape = (fn: CFunction) => [simpleName(fn.name), ...fn.parameters.map(({ type }) => type.spelling)].join();
  return bestFor(planner.target, [...new Map(all.filter(walks).map((fn) => [shape(fn), fn])).values()]);
}

/** Lets the input choose one more call on a product. Zero bytes choose none. `isValid` says that the target made it. */
function followUp(draft: Draft, planner: Planner, { value, type }: Product, isValid: string | undefined): void {
  const object = objectType(type);
  if (object.kind !== "record" || hasRepair(planner, "plain-call")) return;
  const tags = withBases(planner, object.tag);
  let next: string | undefined;
  let used = 0;
  for (const fn of walkersOf(planner, object.tag)) {
    if (used === MOST_FOLLOW_UPS) return;
    const condition = (trial: Draft) => {
      next ??= choice(
        trial,
        "next_call",
        1,
        (name, number) => `unsigned ${name} = ${number} % ${2 * MOST_FOLLOW_UPS};`,
      );
      return `${next} == ${used + 1}${isValid ? ` && ${isValid}` : ""}`;
    };
    const itself = value.startsWith("&") ? value.slice(1) : `*${value}`;
    const object = value.startsWith("&*") ? `${value.slice(2)}->` : value.startsWith("&") ? `${itself}.` : `${value}->`;
    const write = (trial: Draft) => {
      const given = fn.parameters
        .filter((parameter) => isAbout(parameter, tags))
        .map((parameter): [Variable, string] => [parameter, parameter.type.kind === "pointer" ? value : itself]);
      const earlier = trial.products.splice(0);
      const call = planner.call(trial, fn, { given, object });
      callStatement(trial, planner, fn, call);
      trial.statements.push(...trial.products.flatMap(({ release }) => release ?? []));
      trial.products = earlier;
      trial.followUps.push(fn.name);
    };
    if (optionalCall(draft, condition, write)) used++;
  }
}

/** Uses and frees what the target has just made. `succeeded` is a condition, if the rules know one. */
export function settleProducts(draft: Draft, planner: Planner, succeeded: string | undefined): void {
  const products = draft.products.splice(0);
  const releases = products.flatMap(({ release }) => release ?? []).reverse();
  const uses = statementsOf(draft, () => {
    for (const product of products) {
      const object = objectType(product.type);
      // A class keeps its own invariants, whatever the call did.
      const isAlwaysValid = object.kind === "record" && planner.api.declarations.classes.get(object.tag)?.hasBehaviour;
      if (product.mayBeNull) followUp(draft, planner, product, product.value);
      else if (isAlwaysValid || succeeded) followUp(draft, planner, product, isAlwaysValid ? undefined : succeeded);
    }
  });
  const isGuarded = draft.dialect === "c++" && uses.length > 0 && releases.length > 0;
  draft.statements.push(
    ...(isGuarded
      ? ["{", ...indented([`FAULTLINE_DEFER(${releases.join(" ")})`, ...uses]), "}"]
      : [...uses, ...releases]),
  );
  draft.released.push(...releases);
}
