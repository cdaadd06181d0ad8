import type { CFunction, Variable } from "../declarations";
import { attempt, type Draft, freshName, memoryAs, Obstacle, returnUnless, takeInput, undoLater } from "../draft";
import { hasRepair, type Planner } from "../planner";
import { findExtents, isCleared, readsFields, soundsLikeOutput, words } from "../roles";
import { type CType, declare, isByte, pointee, unqualified } from "../types";
import { emptyCallback } from "./callbacks";
import { habitualMakers, successTest } from "./habits";
import { destruction, findConstructors, findDestructor, findFeeder, handover, takesData } from "./lifecycle";
import { legalValue } from "./scalars";
import { loadInput, setUpFurther } from "./set-up";

const STREAM_FIELDS = ["next_in", "avail_in", "next_out", "avail_out"];
export const STREAM_CAPACITY = 4096;
const DEEPEST_SETUP = 2;
/** By custom, all zeros in such a struct asks for the defaults. */
const OPTIONS = /\b(?:opts|options|prefs|preferences|settings)\b/;

type RecordType = CType & { tag: string };

/** A pointer to the struct, with no `const` on either. */
function writablePointer({ type }: Variable): CType {
  const target = pointee(type);
  const isNamedPointer = type.kind === "pointer" && !type.spelling.includes("*");
  return { ...type, spelling: isNamedPointer ? unqualified(type) : `${unqualified(target ?? type)} *` };
}

/** Makes an object with the library's own functions. Undefined if it has none that the rules can call. */
export function constructed(
  draft: Draft,
  planner: Planner,
  fn: CFunction,
  parameter: Variable,
  record: RecordType,
): string | undefined {
  if (draft.making.includes(record.tag) || draft.making.length >= DEEPEST_SETUP) return undefined;
  const fromData = fn === planner.target && !draft.hasInput && !takesData(fn);
  const makers = findConstructors(record.tag, fn, planner.api, fromData).filter((maker) => maker !== planner.target);
  for (const maker of fromData ? makers : habitualMakers(planner, record.tag, makers)) {
    const name = attempt(draft, (trial) => construct(trial, planner, maker, parameter, record));
    if (name) return name;
  }
  return undefined;
}

/** Passes a pointer to a struct: one made by the library's own functions where it has them, else a zeroed one. */
export function objectArgument(
  draft: Draft,
  planner: Planner,
  fn: CFunction,
  parameter: Variable,
  record: RecordType,
): string {
  const isComplete = planner.api.declarations.records.has(record.tag);
  const isResult =
    isComplete &&
    !record.isConst &&
    (soundsLikeOutput(parameter) || /^err(?:or)?$/.test(parameter.name) || isCleared(fn, parameter));
  const made = isResult ? undefined : constructed(draft, planner, fn, parameter, record);
  if (made) return made;
  if (!isComplete)
    throw new Obstacle(`No function was found that makes the ${record.spelling} for ${parameter.name} of ${fn.name}.`);

  const name = freshName(draft, parameter.name);
  const type = writablePointer(parameter);
  draft.statements.push(
    `${declare(type, name)} = ${memoryAs(draft, type.spelling, `faultline_output(sizeof *${name})`)};`,
  );
  fillFields(draft, planner, fn, parameter, record, `${name}->`);
  if (fn === planner.target && !record.isConst) keepFilledStruct(draft, planner, name, type, record);
  return name;
}

/** What the target leaves in a struct of the harness's is the harness's to free, by a function that leaves the struct itself. */
function keepFilledStruct(draft: Draft, planner: Planner, value: string, type: CType, record: RecordType): void {
  const { api, target } = planner;
  const fields = api.declarations.records.get(record.tag) ?? [];
  const isAllocatedByLibrary = api.functions.some(
    (fn) => /^(?:result|pointer)$/.test(handover(fn, record.tag, api) ?? "") && /new|create|alloc/i.test(fn.name),
  );
  const found =
    isAllocatedByLibrary || hasRepair(planner, "keep-results") ? undefined : findDestructor(record.tag, target, api);
  const destructor = found === target ? undefined : found;
  if (destructor) draft.calls.push(destructor.name);
  else if (fields.some((field) => !/^(?:integer|enum|float)$/.test(field.type.kind)))
    draft.unreleased.push(`No function was found that frees what ${target.name} leaves in a ${record.spelling}.`);
  draft.products.push({ value, type, mayBeNull: false, release: destructor && destruction(destructor, value) });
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
  draft.statements.push(`${declare(record, name)} = ${draft.dialect === "c" ? "{0}" : "{}"};`);
  fillFields(draft, planner, fn, parameter, record, `${name}.`);
  return name;
}

function construct(draft: Draft, planner: Planner, maker: CFunction, parameter: Variable, record: RecordType): string {
  const { api, target } = planner;
  const name = freshName(draft, parameter.name);
  const type = writablePointer(parameter);
  const how = handover(maker, record.tag, api);
  const isOpen = !draft.hasInput && !takesData(target);
  const feeder = isOpen ? findFeeder(record.tag, target, api) : undefined;
  const needsBytes = findExtents(maker).some(({ buffer }) => pointee(buffer.type)?.isConst);
  const withData = takesData(maker) && (needsBytes || (isOpen && !feeder));

  const receiver = maker.parameters.find(({ type }) => {
    const inner = how === "pointer" ? pointee(pointee(type) ?? type) : pointee(type);
    return inner?.kind === "record" && inner.tag === record.tag;
  });
  const given: [Variable, string][] = receiver ? [[receiver, how === "pointer" ? `&${name}` : name]] : [];
  draft.making.push(record.tag);
  const call = planner.call(draft, maker, { given, withData });
  draft.making.pop();
  const start = how === "pointer" ? "NULL" : memoryAs(draft, type.spelling, `faultline_output(sizeof *${name})`);
  draft.statements.push(`${declare(type, name)} = ${how === "result" ? call : start};`);
  const succeeded = how === "in place" && withData ? successTest(planner, maker, call) : undefined;
  if (succeeded) returnUnless(draft, succeeded);
  else if (how !== "result") draft.statements.push(`${call};`);
  if (how !== "in place") returnUnless(draft, name);

  const destructor = hasRepair(planner, "keep-results") ? undefined : findDestructor(record.tag, maker, api);
  if (!destructor) draft.unreleased.push(`The harness does not free what ${maker.name} made.`);
  else if (destructor !== target) {
    undoLater(draft, destruction(destructor, name));
    draft.calls.push(destructor.name);
  }
  const jump = api.declarations.records.get(record.tag)?.find((field) => field.type.aliases.includes("jmp_buf"));
  if (jump && planner.contract.jumpsOut) {
    draft.headers.push("<setjmp.h>");
    returnUnless(draft, `setjmp(${name}->${jump.name}) == 0`);
  }
  if (feeder?.parameters[0] && !draft.hasInput) {
    const feed = planner.call(draft, feeder, { given: [[feeder.parameters[0], name]], withData: true });
    draft.statements.push(`${feed};`);
  }
  const object = { name, tag: record.tag };
  const further = draft.making.length === 0 ? setUpFurther(draft, planner, object, [maker, feeder, destructor]) : [];
  if (!draft.hasInput) fillStream(draft, api.declarations.records.get(record.tag) ?? [], name);
  if (isOpen && !draft.hasInput && draft.making.length === 0) loadInput(draft, planner, object);
  if (how === "in place" || canBeSetUpFurther(planner, record, [maker, destructor, target, ...further]))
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
  const output = freshName(draft, "stream_output");
  const type = `__typeof__(${name}->next_out)`;
  draft.statements.push(
    `${name}->next_in = ${memoryAs(draft, type, `faultline_bytes(${input})`)};`,
    `${name}->avail_in = ${input}.size;`,
    `${type} ${output} = ${memoryAs(draft, type, `faultline_output(${STREAM_CAPACITY})`)};`,
  );
  draft.stream = { name, output };
}

/** Sets what can be set safely in a zeroed struct: callbacks, a view of the input, and options. */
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
  if (view && !draft.hasInput && !takesData(planner.target)) {
    const input = takeInput(draft, view.buffer.name);
    const start = `${prefix}${view.buffer.name}`;
    draft.statements.push(`${start} = ${memoryAs(draft, view.buffer.type.spelling, `faultline_bytes(${input})`)};`);
    draft.statements.push(`${prefix}${view.bound.name} = ${view.by === "end" ? `${start} + ` : ""}${input}.size;`);
    draft.guesses.push({
      explains: "memory",
      text: `${parameter.name} was filled in by guesswork, as a view of the input.`,
    });
  }
  const variesOptions = hasRepair(planner, "vary-options") || OPTIONS.test(words(parameter.name)) || record.isConst;
  for (const field of fields) {
    const callee = pointee(field.type);
    const isAllocator = /alloc|free/.test(words(field.name));
    if (callee?.kind === "function" && !isAllocator && !field.type.isConst) {
      draft.statements.push(`${prefix}${field.name} = ${emptyCallback(draft, field.name, callee)};`);
    } else if (variesOptions && !field.type.isConst) {
      const value = legalValue(draft, { ...fn, body: "" }, field, declarations);
      if (value) draft.statements.push(`${prefix}${field.name} = ${value};`);
    }
  }
}
