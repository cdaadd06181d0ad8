import { emptyCallback } from "./callbacks";
import type { CFunction, Variable } from "./declarations";
import { type Draft, freshName, Obstacle, returnUnless, takeInput } from "./draft";
import { findConstructors, findDestructor, findFeeder, handover, takesData } from "./lifecycle";
import { hasRepair, type Planner } from "./planner";
import { findExtents, readsFields, soundsLikeOutput, words } from "./roles";
import { legalValue } from "./scalars";
import { type CType, declare, isByte, pointee } from "./types";

const STREAM_FIELDS = ["next_in", "avail_in", "next_out", "avail_out"];
/** By custom, all zeros in such a struct asks for the defaults. */
const OPTIONS = /\b(?:opts|options|prefs|preferences|settings)\b/;

type RecordType = CType & { tag: string };

/** Passes a pointer to a struct: one made by the library's own functions where it has them, else a zeroed one. */
export function objectArgument(
  draft: Draft,
  planner: Planner,
  fn: CFunction,
  parameter: Variable,
  record: RecordType,
): string {
  const { api, target } = planner;
  const isComplete = api.declarations.records.has(record.tag);
  const isResult = isComplete && !record.isConst && soundsLikeOutput(parameter);
  // Only the target's objects are constructed, so set-up cannot go round in circles.
  const makers =
    fn === target && !isResult ? findConstructors(record.tag, fn, api, !draft.hasInput && !takesData(fn)) : [];
  for (const maker of makers) {
    const attempt = structuredClone(draft);
    try {
      const name = construct(attempt, planner, maker, parameter, record);
      Object.assign(draft, attempt);
      return name;
    } catch (error) {
      if (!(error instanceof Obstacle)) throw error;
    }
  }
  if (!isComplete)
    throw new Obstacle(`No function was found that makes the ${record.spelling} for ${parameter.name} of ${fn.name}.`);

  const name = freshName(draft, parameter.name);
  const type = parameter.type.spelling.replace(/\bconst\s+/, "");
  draft.statements.push(`${declare({ ...parameter.type, spelling: type }, name)} = faultline_output(sizeof *${name});`);
  fillFields(draft, planner, fn, parameter, record, `${name}->`);
  return name;
}

/** Passes a struct by value. */
export function structValue(
  draft: Draft,
  planner: Planner,
  fn: CFunction,
  parameter: Variable,
  record: RecordType,
): string {
  if (!planner.api.declarations.records.has(record.tag)) {
    throw new Obstacle(`The rules cannot make a ${record.spelling} for ${parameter.name} of ${fn.name}.`);
  }
  const name = freshName(draft, parameter.name);
  draft.statements.push(`${declare(record, name)} = {0};`);
  fillFields(draft, planner, fn, parameter, record, `${name}.`);
  return name;
}

function construct(draft: Draft, planner: Planner, maker: CFunction, parameter: Variable, record: RecordType): string {
  const { api, target } = planner;
  const name = freshName(draft, parameter.name);
  const variable = declare({ ...parameter.type, spelling: parameter.type.spelling.replace(/\bconst\s+/, "") }, name);
  const how = handover(maker, record.tag, api);
  const feeder = draft.hasInput ? undefined : findFeeder(record.tag, target, api);
  const withData = takesData(maker) && (findExtents(maker).length > 0 || (!draft.hasInput && !feeder));

  const given = new Map<Variable, string>();
  const receiver = maker.parameters.find(({ type }) => {
    const inner = how === "pointer" ? pointee(pointee(type) ?? type) : pointee(type);
    return inner?.kind === "record" && inner.tag === record.tag;
  });
  if (receiver) given.set(receiver, how === "pointer" ? `&${name}` : name);
  const call = planner.setupArguments(draft, maker, given, withData);
  if (how === "result") draft.statements.push(`${variable} = ${call};`);
  else
    draft.statements.push(
      `${variable} = ${how === "pointer" ? "NULL" : `faultline_output(sizeof *${name})`};`,
      `${call};`,
    );
  if (how !== "in place") returnUnless(draft, name);

  const destructor = hasRepair(planner, "keep-results") ? undefined : findDestructor(record.tag, maker, api);
  if (destructor && destructor !== target) {
    draft.cleanup.push(`${destructor.name}(${name});`);
    draft.calls.push(destructor.name);
  }
  if (feeder?.parameters[0] && !draft.hasInput) {
    draft.statements.push(`${planner.setupArguments(draft, feeder, new Map([[feeder.parameters[0], name]]), true)};`);
  }
  if (!draft.hasInput) fillStream(draft, api.declarations.records.get(record.tag) ?? [], name);
  if (how === "in place" || canBeSetUpFurther(planner, record, [maker, destructor, target]))
    draft.guesses.push({
      explains: "setup",
      text: `${name} was made by ${maker.name} alone, and may need more set-up.`,
    });
  return name;
}

/** True if a caller can set the struct's fields, or change it through a function that the harness does not call. */
function canBeSetUpFurther({ api, target }: Planner, { tag }: RecordType, called: (CFunction | undefined)[]): boolean {
  const changesIt = ({ type }: Variable) => {
    const object = pointee(type);
    return object?.kind === "record" && object.tag === tag && !object.isConst;
  };
  const others = [...api.declarations.functions.values()].filter((fn) => !fn.isStatic && !called.includes(fn));
  return target.isStatic || !api.declarations.opaque.has(tag) || others.some((fn) => fn.parameters.some(changesIt));
}

/** Compressors take their data through fields, by a convention that zlib began. */
function fillStream(draft: Draft, fields: readonly Variable[], name: string): void {
  if (!STREAM_FIELDS.every((wanted) => fields.some((field) => field.name === wanted))) return;
  const input = takeInput(draft, name);
  draft.statements.push(
    `${name}->next_in = faultline_bytes(${input});`,
    `${name}->avail_in = ${input}.size;`,
    `${name}->next_out = faultline_output(4096);`,
    `${name}->avail_out = 4096;`,
  );
}

/** Sets what can be set safely in a zeroed struct: callbacks, a view of the input and, as a repair, options. */
function fillFields(
  draft: Draft,
  planner: Planner,
  fn: CFunction,
  parameter: Variable,
  record: RecordType,
  prefix: string,
): void {
  const { declarations } = planner.api;
  const fields = declarations.records.get(record.tag) ?? [];
  const isRead = record.isConst || parameter.type.kind === "record" || readsFields(fn, parameter);
  const endsOpen = fields.at(-1)?.type.kind === "array" && /\[[01]?\]/.test(fields.at(-1)?.type.spelling ?? "");
  const mayBeArray =
    new RegExp(String.raw`\b${parameter.name}\s*(?:\[|\+)`).test(fn.body) || /[^su]s$/.test(parameter.name);
  if (endsOpen || mayBeArray) {
    draft.guesses.push({
      explains: "memory",
      text: `${parameter.name} of ${fn.name} may need room for more than one struct.`,
    });
  }
  const text = `${parameter.name} of ${fn.name} is a zeroed ${record.spelling}, which may not be a valid one.`;
  if (!isRead) {
    if (fields.some(({ type }) => type.kind === "pointer")) draft.guesses.push({ explains: "null", text });
    return;
  }
  draft.guesses.push({ explains: OPTIONS.test(words(parameter.name)) ? "setup" : "state", text });

  // A struct's fields pair up as parameters do: a pointer with the length beside it.
  const view = findExtents({ ...fn, parameters: fields }).find(
    ({ buffer, bound, by }) =>
      isByte(pointee(buffer.type) ?? buffer.type) &&
      (by === "end" || !pointee(bound.type)) &&
      !soundsLikeOutput(buffer),
  );
  if (view && !draft.hasInput && !takesData(fn)) {
    const input = takeInput(draft, view.buffer.name);
    const start = `${prefix}${view.buffer.name}`;
    draft.statements.push(`${start} = faultline_bytes(${input});`);
    draft.statements.push(`${prefix}${view.bound.name} = ${view.by === "end" ? `${start} + ` : ""}${input}.size;`);
    draft.guesses.push({
      explains: "memory",
      text: `${parameter.name} was filled in by guesswork, as a view of the input.`,
    });
  }
  for (const field of fields) {
    const callee = pointee(field.type);
    const isAllocator = /alloc|free/.test(words(field.name));
    if (callee?.kind === "function" && !isAllocator && !field.type.isConst) {
      draft.statements.push(`${prefix}${field.name} = ${emptyCallback(draft, field.name, callee)};`);
    } else if (hasRepair(planner, "vary-options") && !field.type.isConst) {
      const value = legalValue(draft, { ...fn, body: "" }, field, declarations);
      if (value) draft.statements.push(`${prefix}${field.name} = ${value};`);
    }
  }
}
