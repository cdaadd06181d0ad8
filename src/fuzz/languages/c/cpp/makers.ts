// The ways to get an object of a class.
import type { CFunction, CppClass } from "../declarations";
import { attempt, type Draft, freshName, indented, type Made, returnUnless, undoLater } from "../draft";
import { hasRepair, type Planner } from "../planner";
import { findExtents, verbs } from "../roles";
import { CREATES, destruction, findDestructor, PARSES, takesData } from "../rules/lifecycle";
import { withBases } from "../rules/set-up";
import { type CType, fullSpelling, objectType, pointee } from "../types";
import { simpleName } from "./names";

const MOST_TRIES = 6;

/** What an object is wanted for. */
export interface Need {
  tag: string;
  type: CppClass;
  name: string;
  /** It is to hold the fuzzer's input, since no argument of the target does. */
  fromData: boolean;
}

function isOf(type: CType | undefined, tag: string): boolean {
  return type?.kind === "record" && type.tag === tag;
}

/** Orders ways to make an object: by whether they take data as wanted, and then by how little they ask for. */
export function easiestFirst(makers: readonly CFunction[], { fromData }: Need): CFunction[] {
  const cost = (fn: CFunction) =>
    fn.parameters.filter(({ defaultValue }) => !defaultValue).length +
    (takesData(fn) === fromData ? 0 : 10) -
    // A buffer of the exact size shows more than a string does.
    2 * findExtents(fn).length +
    (fn.parameters.some(({ name }) => /file|path/i.test(name)) ? 3 : 0);
  return makers.toSorted((a, b) => cost(a) - cost(b)).slice(0, MOST_TRIES);
}

export function firstThatWorks<T>(
  draft: Draft,
  ways: readonly T[],
  make: (trial: Draft, way: T) => Made | undefined,
): Made | undefined {
  for (const way of ways) {
    const made = attempt(draft, (trial) => make(trial, way));
    if (made) return made;
  }
  return undefined;
}

/** Objects go on the heap, so that a report of an overrun says who made them. */
function allocate(draft: Draft, { tag, name }: Need, spelling: string, call: string): Made {
  draft.statements.push(`std::unique_ptr<${spelling}> ${name}(new ${call});`);
  return { name, tag };
}

export function byConstructor(draft: Draft, planner: Planner, need: Need): Made | undefined {
  const { tag, type } = need;
  if (type.isAbstract || !type.hasPublicDestructor) return undefined;
  if (type.hasImplicitConstructor) return allocate(draft, need, type.spelling, `${type.spelling}()`);
  const constructors = [...planner.api.declarations.functions.values()].filter(
    (fn) =>
      fn.member?.of === tag &&
      fn.member.kind === "constructor" &&
      (fn.member.isPublic || !type.isPublic) &&
      !fn.variadic &&
      !fn.parameters.some((parameter) => isOf(objectType(parameter.type), tag) && !parameter.defaultValue),
  );
  return firstThatWorks(draft, easiestFirst(constructors, need), (trial, fn) =>
    allocate(
      trial,
      need,
      type.spelling,
      planner.call(trial, fn, { withData: takesData(fn) && (need.fromData || trial.making.length === 1) }),
    ),
  );
}

export function byFactory(draft: Draft, planner: Planner, need: Need): Made | undefined {
  const { tag, type, name } = need;
  const isSmart = (result: CType) =>
    result.kind === "standard" && result.name.endsWith("_ptr") && isOf(result.of[0], tag);
  const slotOf = (fn: CFunction) =>
    fn.parameters.find(
      (parameter) => isOf(pointee(pointee(parameter.type) ?? fn.returns), tag) && pointee(parameter.type),
    );
  const makes = (fn: CFunction) =>
    fn !== planner.target &&
    !fn.variadic &&
    (fn.member?.isPublic ?? true) &&
    fn.member?.kind !== "constructor" &&
    !(fn.member?.kind === "method" && fn.member.of === tag) &&
    (CREATES.test(verbs(fn)) || PARSES.test(verbs(fn)) || /\b(?:instance|default)\b/.test(verbs(fn))) &&
    (isOf(objectType(fn.returns), tag) || isSmart(fn.returns) || slotOf(fn));

  return firstThatWorks(draft, easiestFirst(planner.api.functions.filter(makes), need), (trial, fn) => {
    const slot = isOf(objectType(fn.returns), tag) ? undefined : slotOf(fn);
    const call = planner.call(trial, fn, { given: slot ? [[slot, `&${name}`]] : [], withData: takesData(fn) });
    if (slot) trial.statements.push(`${type.spelling} *${name} = NULL;`, `${call};`);
    else if (fn.returns.kind === "record" && !fn.returns.reference)
      return allocate(trial, need, type.spelling, `${type.spelling}(${call})`);
    else trial.statements.push(`auto ${name} = ${fn.returns.reference ? "&" : ""}${call};`);
    if (!fn.returns.reference) returnUnless(trial, name);
    if ((slot || fn.returns.kind === "pointer") && !/\b(?:instance|default)\b/.test(verbs(fn))) {
      const destructor = findDestructor(tag, fn, planner.api);
      const release = destructor ? destruction(destructor, name) : type.hasPublicDestructor && `delete ${name};`;
      if (release && !hasRepair(planner, "keep-results")) undoLater(trial, release);
      else trial.unreleased.push(`The harness does not free what ${fn.name} made.`);
    }
    return { name, tag };
  });
}

export function bySubclass(draft: Draft, planner: Planner, need: Need): Made | undefined {
  const visible = new Set(planner.api.functions.map(({ member }) => member?.of));
  const subclasses = [...planner.api.declarations.classes].filter(
    ([tag, { isPublic }]) =>
      tag !== need.tag && isPublic && visible.has(tag) && withBases(planner, tag).includes(need.tag),
  );
  const readsData = ([tag]: [string, CppClass]) =>
    Number(
      planner.api.functions.some(
        (fn) => fn.member?.of === tag && fn.member.kind === "constructor" && takesData(fn) && !/file/i.test(tag),
      ) === need.fromData,
    );
  const ordered = subclasses.sort((a, b) => readsData(b) - readsData(a)).slice(0, MOST_TRIES);
  return firstThatWorks(draft, ordered, (trial, [tag, type]) => {
    trial.headers.push(type.file);
    return byConstructor(trial, planner, { ...need, tag, type });
  });
}

/** Implements an interface, such as a handler or a visitor, with methods that do nothing. */
export function byImplementing(draft: Draft, planner: Planner, need: Need): Made | undefined {
  const tags = withBases(planner, need.tag);
  const members = [...planner.api.declarations.functions.values()].filter(({ member }) =>
    tags.includes(member?.of ?? ""),
  );
  const pure = members.filter(({ member }) => member?.isPure);
  const canConstruct =
    need.type.hasImplicitConstructor ||
    members.some(
      (fn) =>
        fn.member?.of === need.tag &&
        fn.member.kind === "constructor" &&
        fn.parameters.every(({ defaultValue }) => defaultValue),
    );
  if (!need.type.isAbstract || !canConstruct || pure.some(({ returns }) => returns.reference)) return undefined;
  const methods = pure.map(({ name, returns, parameters, member }) => {
    const body = returns.kind === "void" ? "{}" : `{ return ${returns.spelling === "bool" ? "true" : "{}"}; }`;
    return `${returns.spelling} ${simpleName(name)}(${parameters.map(({ type }) => fullSpelling(type)).join(", ")})${member?.isConst ? " const" : ""} noexcept override ${body}`;
  });
  const spelling = freshName(draft, `Fuzz${simpleName(need.tag.replace("struct ", ""))}`);
  draft.callbacks.push(
    [`struct ${spelling} : ${need.type.spelling} {`, ...indented([...new Set(methods)]), "};"].join("\n"),
  );
  if (pure.some(({ returns }) => returns.kind !== "void" && returns.spelling !== "bool"))
    draft.guesses.push({ explains: "state", text: `The harness's own ${need.type.spelling} gives back nothing.` });
  return allocate(draft, need, spelling, `${spelling}()`);
}
