import type { CFunction, Variable } from "../declarations";
import { attempt, type Draft, freshName, type Made, Obstacle, returnUnless, takeInput } from "../draft";
import type { Planner } from "../planner";
import { verbs, words } from "../roles";
import { successTest } from "../rules/habits";
import { bestFor, PARSES, takesData } from "../rules/lifecycle";
import { legalValue } from "../rules/scalars";
import { on, operationsOn, setUpFurther } from "../rules/set-up";
import { type CType, isWritable } from "../types";
import { carrierKind } from "./containers";
import {
  byConstructor,
  byFactory,
  byImplementing,
  bySubclass,
  easiestFirst,
  firstThatWorks,
  type Need,
} from "./makers";
import { simpleName } from "./names";

const DEEPEST_SETUP = 3;
const OPTIONS = /\b(?:opts|options?|prefs|preferences|settings|config\w*|features|params)\b/;

/** True for a type whose objects must be constructed, and cannot be zeroed memory. */
export function isClass({ api }: Planner, tag: string): boolean {
  return api.declarations.classes.get(tag)?.hasBehaviour ?? false;
}

/** Has an object parse or load the input, for a target that only looks at what the object holds. */
function load(draft: Draft, planner: Planner, object: Made, need: Need): void {
  const loads = (fn: CFunction) =>
    takesData(fn) &&
    (PARSES.test(verbs(fn)) ||
      /\b(?:feed|assign|append|push|write|set (?:input|data|buffer|source|text))\b/.test(verbs(fn)));
  firstThatWorks(
    draft,
    easiestFirst(bestFor(planner.target, operationsOn(planner, object.tag).filter(loads)), need),
    (trial, fn) => {
      const call = planner.call(trial, fn, { ...on(object, fn), withData: true });
      const succeeded = successTest(planner, fn, call);
      if (succeeded) returnUnless(trial, succeeded);
      else trial.statements.push(`${call};`);
      return trial.hasInput ? object : undefined;
    },
  );
}

/** Puts the input into a public string or container, as a caller does with a request or a message. */
function fillField(draft: Draft, { api }: Planner, { name, tag }: Made): void {
  const holdsBytes = ({ type }: Variable) =>
    type.kind === "standard" && !type.isConst && !type.reference && carrierKind(type) === "sequence";
  const fields = api.declarations.records.get(tag)?.filter(holdsBytes) ?? [];
  const field = fields.find((one) => /body|data|payload|content|text|bytes/i.test(one.name)) ?? fields[0];
  if (!field) return;
  draft.statements.push(
    `${name}->${field.name} = *faultline_sequence<${field.type.spelling}>(${takeInput(draft, field.name)});`,
  );
  draft.guesses.push({
    explains: "all",
    text: `The harness set ${field.name} of ${name} alone, and its other fields may have to agree.`,
  });
}

/** Makes an object for `user`: for a parameter of it, or else for it to be called on. Throws an `Obstacle` if there is no way. */
export function instanceOf(
  draft: Draft,
  planner: Planner,
  user: CFunction,
  tag: string,
  parameter: Variable | undefined,
): Made {
  const type = planner.api.declarations.classes.get(tag);
  const isForTarget = user === planner.target;
  const isResult =
    parameter !== undefined &&
    isWritable(parameter.type) &&
    /\b(?:out\w*|result|root|dest|dst)\b/.test(words(parameter.name));
  const fromData =
    !draft.hasInput && !takesData(planner.target) && !isResult && !OPTIONS.test(words(parameter?.name ?? ""));
  let made: Made | undefined;
  if (type && !draft.making.includes(tag) && draft.making.length < DEEPEST_SETUP) {
    const name = freshName(
      draft,
      parameter?.name ??
        `the_${words(simpleName(tag.replace("struct ", "")))
          .split(" ")
          .at(-1)}`,
    );
    const need = { tag, type, name, fromData };
    // The target itself must run, and not another class's version of it.
    const ways =
      parameter && !fromData
        ? [byConstructor, byFactory, bySubclass, byImplementing]
        : [byConstructor, bySubclass, byFactory, byImplementing];
    draft.headers.push(type.file);
    draft.making.push(tag);
    made = firstThatWorks(draft, ways, (trial, way) => way(trial, planner, need));
    draft.making.pop();
    if (made && isForTarget) prepare(draft, planner, made, need, parameter);
  }
  if (made) return made;
  throw new Obstacle(
    `No way was found to make the ${tag.replace("struct ", "")} ${parameter ? `for ${parameter.name} of ${user.name}` : `that ${user.name} is called on`}.`,
  );
}

function prepare(draft: Draft, planner: Planner, object: Made, need: Need, parameter: Variable | undefined): void {
  const { declarations } = planner.api;
  if (OPTIONS.test(words(`${parameter?.name} ${simpleName(object.tag)}`))) {
    for (const field of declarations.records.get(object.tag) ?? []) {
      // Zero bytes leave a switch as the constructor set it.
      const value =
        field.type.spelling === "bool" && legalValue(draft, { ...planner.target, body: "" }, field, declarations);
      if (value) draft.statements.push(`${object.name}->${field.name} ^= ${value};`);
    }
  }
  const called = setUpFurther(draft, planner, object, []);
  if (need.fromData && !draft.hasInput) {
    draft.making.push(object.tag);
    load(draft, planner, object, need);
    if (!draft.hasInput) fillField(draft, planner, object);
    draft.making.pop();
  }
  const prepares = (fn: CFunction) =>
    !called.includes(fn) &&
    /\b(?:set|init\w*|open|attach|bind|connect|configure|register|begin|start|setup)\b/.test(verbs(fn));
  const hasOpenPointers = declarations.records.get(object.tag)?.some(({ type }) => type.kind === "pointer");
  if (hasOpenPointers || operationsOn(planner, object.tag).some(prepares))
    draft.guesses.push({ explains: "setup", text: `${object.name} was only constructed, and may need more set-up.` });
  if (parameter ? isWritable(parameter.type) : !planner.target.member?.isConst) {
    const type: CType = { kind: "record", tag: object.tag, spelling: need.type.spelling, aliases: [], isConst: false };
    draft.products.push({ value: `&*${object.name}`, type, mayBeNull: false, release: undefined });
  }
}

/** Passes an object of one of the user's classes. */
export function classArgument(draft: Draft, planner: Planner, fn: CFunction, parameter: Variable, tag: string): string {
  const { type } = parameter;
  const name = attempt(draft, (trial) => instanceOf(trial, planner, fn, tag, parameter).name);
  if (name) return type.kind === "pointer" ? `&*${name}` : type.reference ? `*${name}` : `std::move(*${name})`;
  if (type.kind !== "pointer") return instanceOf(draft, planner, fn, tag, parameter).name;
  draft.guesses.push({ explains: "setup", text: `The harness passes NULL for ${parameter.name} of ${fn.name}.` });
  return "NULL";
}
