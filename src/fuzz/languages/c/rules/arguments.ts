import { classArgument, instanceOf, isClass } from "../cpp/instances";
import { standardArgument } from "../cpp/standard";
import type { CFunction, Variable } from "../declarations";
import { attempt, type Draft, freshName, local, Obstacle, returnUnless, takeInput, undoLater } from "../draft";
import { hasRepair, type Planner } from "../planner";
import {
  type Extent,
  isNullChecked,
  isUsedAsArray,
  soundsLikeOutput,
  soundsLikePath,
  words,
  writesFile,
} from "../roles";
import { type CType, fullSpelling, isByte, isCharacter, isWritable, objectType, pointee, unqualified } from "../types";
import { type Call, isOpenMode, lonePointer, passExtent } from "./buffers";
import { emptyCallback, leavingCallback, readerCallback } from "./callbacks";
import { constantsFor, passedFor } from "./habits";
import { isFile, takesData, versionCheck } from "./lifecycle";
import { keepPointer } from "./products";
import { constructed, objectArgument, structValue } from "./records";
import { asEnum, guessedNumber, isSwitch, legalValue, oneOf, plainNumber } from "./scalars";
import { passGrid, passStringLists, passStructArrays, passVariadic } from "./shapes";

/** The callee only hands such a pointer back to a callback. */
const USER_DATA = /\b(?:user\w*|opaque|cookie|arg|priv\w*|closure|data|ctx|context)\b/;
const MOST_CONSTANTS = 12;

/** Passes the buffers that have a length. Such a one is the likeliest carrier of outside data, so it gets the bulk of the input. */
export function passExtents(draft: Draft, call: Call): void {
  const isSideInput = ({ buffer }: Extent) =>
    Number(/\b(?:dict\w*|key|salt|nonce|iv|name|prefix)\b/.test(words(buffer.name)));
  for (const extent of call.extents.toSorted((a, b) => isSideInput(a) - isSideInput(b))) {
    if (!call.values.has(extent.buffer) && !call.values.has(extent.bound)) passExtent(draft, call, extent);
  }
}

/** Writes what a call's arguments need, and returns the call. `object` is what a method is called on, with its `->`. */
export function writeCall(draft: Draft, planner: Planner, call: Call, object?: string): string {
  const { fn, values } = call;
  passExtents(draft, call);
  if (call.withData) {
    passGrid(draft, call);
    passStringLists(draft, call);
    passStructArrays(draft, call, planner.api.declarations);
  }
  const more = fn.variadic ? passVariadic(draft, call) : [];
  // Objects come last, since how they are made depends on whether the input has found its place.
  const lateness = ({ name, type }: Variable) =>
    objectType(type).kind === "record"
      ? 2
      : Number(/\b(?:key|name|prefix|sep\w*|delim\w*|encoding)\b/.test(words(name)));
  const defaults = new Set<Variable>();
  for (const parameter of fn.parameters.toSorted((a, b) => lateness(a) - lateness(b))) {
    if (values.has(parameter)) continue;
    const value = parameter.defaultValue
      ? betterThanDefault(draft, planner, call, parameter)
      : argument(draft, planner, call, parameter);
    if (!value) defaults.add(parameter);
    values.set(parameter, value ?? parameter.defaultValue ?? "");
  }
  const passed = fn.parameters.slice(0, fn.parameters.findLastIndex((parameter) => !defaults.has(parameter)) + 1);
  const isOverloaded = planner.api.declarations.functions.has(`${fn.name}.2`);
  const exactly = (parameter: Variable) => {
    const [value = "", { type }] = [values.get(parameter), parameter];
    const isDeclaredSo = draft.statements
      .concat(draft.choices.map(({ statement }) => statement))
      .some((line) => line.replace(/ /g, "").startsWith(`${unqualified(type)}${value}=`.replace(/ /g, "")));
    const needsCast = isOverloaded && !type.reference && /^(?:integer|float|pointer)$/.test(type.kind) && !isDeclaredSo;
    if (type.reference === "&&" && !value.startsWith("std::move")) return `std::move(${value})`;
    return needsCast ? `(${fullSpelling(type)})(${value})` : value;
  };
  const callee = calleeText(draft, planner, fn, object);
  draft.calls.push(fn.name);
  return `${callee}(${[...passed.map(exactly), ...more].join(", ")})`;
}

function calleeText(draft: Draft, planner: Planner, fn: CFunction, object: string | undefined): string {
  const { member, name, templateArguments = "" } = fn;
  if (!member) return name + templateArguments;
  const owner = planner.api.declarations.classes.get(member.of)?.spelling;
  const own = name.slice(member.of.length - "struct ".length + "::".length) + templateArguments;
  if (!owner) throw new Obstacle(`The class of ${name} is a specialised template, which the rules cannot name.`);
  if (member.kind === "constructor") return owner;
  if (member.kind === "static") return `${owner}::${own}`;
  if (object) return object + own;
  const instance = instanceOf(draft, planner, fn, member.of, undefined);
  // An object of a derived class may override or hide the method.
  return instance.tag === member.of || member.isPure
    ? `${instance.name}->${own}`
    : `${instance.name}->${owner}::${own}`;
}

/** A default argument is the ordinary value. It gives way only to one that varies, or carries the input, and is as surely legal. */
function betterThanDefault(draft: Draft, planner: Planner, call: Call, parameter: Variable): string | undefined {
  const { type } = parameter;
  const object = objectType(type);
  if (/^(?:integer|enum)$/.test(type.kind))
    return legalValue(draft, { ...call.fn, body: "" }, parameter, planner.api.declarations);
  if (call.fn !== planner.target) return undefined;
  const isResult = isWritable(type) && /^(?:standard|integer)$/.test(object.kind) && !isByte(object);
  const isOptions = object.kind === "record" && type.kind !== "pointer";
  if (!isResult && !isOptions && draft.hasInput) return undefined;
  return attempt(draft, (trial) => {
    const value = argument(trial, planner, call, parameter);
    return trial.guesses.length === draft.guesses.length ? value : undefined;
  });
}

function numberArgument(draft: Draft, planner: Planner, call: Call, parameter: Variable): string {
  const { fn } = call;
  const { declarations } = planner.api;
  if (isWritable(parameter.type))
    return local(draft, parameter.type, parameter.name, `(${unqualified(parameter.type)})0`);
  if (/^(?:\w+ )?(?:fd|fildes|file handle|descriptor)$/.test(words(parameter.name)))
    return `fileno(${openFile(draft, planner, call, parameter)})`;
  const constants = constantsFor(planner, fn, parameter);
  if (fn !== planner.target)
    return (!isSwitch(fn, parameter) && constants[0]) || plainNumber(draft, fn, parameter, declarations);
  // A number for which callers pass several named constants is an enum in all but its type.
  const named = constants.filter((text) => /^[A-Za-z]/.test(text)).slice(0, MOST_CONSTANTS);
  return (
    legalValue(draft, fn, asEnum(fn, parameter, constants, declarations), declarations) ??
    (named.length > 1 ? oneOf(draft, parameter, named) : guessedNumber(draft, fn, parameter))
  );
}

function argument(draft: Draft, planner: Planner, call: Call, parameter: Variable): string {
  const { fn } = call;
  const { type } = parameter;
  const object = objectType(type);
  const check = fn === planner.target ? undefined : versionCheck(planner.api, fn, parameter);
  if (check) return check;
  if (object.kind === "standard") return standardArgument(draft, planner, call, parameter, object);
  if (object.kind === "record" && isClass(planner, object.tag))
    return classArgument(draft, planner, fn, parameter, object.tag);
  switch (type.kind) {
    case "integer":
    case "enum":
    case "float":
      return numberArgument(draft, planner, call, parameter);
    case "record":
      return type.reference
        ? `*${objectArgument(draft, planner, fn, parameter, type)}`
        : structValue(draft, planner, fn, parameter, type);
    case "pointer":
      if (isFile(type)) return openFile(draft, planner, call, parameter);
      if (type.reference === "&" && !type.to.isConst && !isByte(type.to))
        return resultPointer(draft, planner, fn, parameter, type);
      return (
        (fn !== planner.target && setUpPointer(draft, planner, call, parameter, type.to)) ||
        pointerArgument(draft, planner, call, parameter, type.to)
      );
    default:
      throw new Obstacle(`The rules cannot make a ${type.spelling} for ${parameter.name} of ${fn.name}.`);
  }
}

function absent(draft: Draft, fn: CFunction, parameter: Variable): string {
  draft.guesses.push({ explains: "setup", text: `The harness passes NULL for ${parameter.name} of ${fn.name}.` });
  return "NULL";
}

/** A pointer for a call around the target. Undefined if it is to be made as the target's own would be. */
function setUpPointer(
  draft: Draft,
  planner: Planner,
  call: Call,
  parameter: Variable,
  target: CType,
): string | undefined {
  const { fn, withData } = call;
  const isBytes = isByte(target) && !USER_DATA.test(target.kind === "void" ? words(parameter.name) : "");
  if (
    (withData && (isBytes || target.kind === "function")) ||
    (/^(?:integer|enum|float)$/.test(target.kind) && !isBytes && !target.isConst)
  )
    return undefined;
  const isAllocator = /alloc|free|mem/i.test(parameter.name + parameter.type.spelling);
  if (target.kind === "function" && !isAllocator) return emptyCallback(draft, parameter.name, target);
  if (isCharacter(target) && isOpenMode(fn, parameter)) return '"wb"';
  if (isCharacter(target) && soundsLikePath(parameter) && /open|create/i.test(fn.name)) return '"scratch"';
  const [habit] = constantsFor(planner, fn, parameter);
  if (habit) return habit;
  if (target.kind === "void" && !isBytes) return "NULL";
  const isOptional = isAllocator || isNullChecked(fn, parameter);
  if (target.kind === "record" && !isOptional) {
    const isNeeded = fn.body !== "" || passedFor(planner, fn, parameter).length > 0;
    const made = constructed(draft, planner, fn, parameter, target);
    if (made || (isNeeded && planner.api.declarations.records.has(target.tag))) return made;
  }
  if (isCharacter(target) && target.isConst && !isOptional && fn.body !== "" && /\bstr\w+\s*\(/.test(fn.body))
    return '"fuzz"';
  return absent(draft, fn, parameter);
}

function openFile(draft: Draft, planner: Planner, { fn, withData }: Call, parameter: Variable): string {
  const name = freshName(draft, parameter.type.kind === "pointer" ? parameter.name : "file");
  const isOutput = !withData || soundsLikeOutput(parameter) || writesFile(fn);
  const opened = isOutput ? '"/dev/null", "wb"' : `faultline_file("${name}", ${takeInput(draft, name)}), "rb"`;
  draft.statements.push(`FILE *${name} = fopen(${opened});`);
  returnUnless(draft, name);
  if (!hasRepair(planner, "keep-buffers")) undoLater(draft, `fclose(${name});`);
  return name;
}

function pointerArgument(draft: Draft, planner: Planner, call: Call, parameter: Variable, target: CType): string {
  const { fn } = call;
  const hasCallbacks = fn.parameters.some(({ type }) => pointee(type)?.kind === "function");
  switch (target.kind) {
    case "function":
      if (call.contract?.endsCall?.includes(parameter)) return leavingCallback(draft, parameter.name, target);
      return (
        (!takesData(fn) && readerCallback(draft, parameter.name, target)) ||
        emptyCallback(draft, parameter.name, target)
      );
    case "record":
      return objectArgument(draft, planner, fn, parameter, target);
    case "pointer":
      return `&${cursor(draft, fn, parameter, target) ?? resultPointer(draft, planner, fn, parameter, target)}`;
    case "void":
      if (target.isConst || soundsLikeOutput(parameter)) return lonePointer(draft, call, parameter, target);
      if (hasCallbacks && USER_DATA.test(words(parameter.name))) return "NULL";
      if (hasCallbacks || /\b(?:user\w*|opaque|cookie|closure)\b/.test(words(parameter.name)))
        return absent(draft, fn, parameter);
      if (draft.hasInput && USER_DATA.test(words(parameter.name)) && parameter !== fn.parameters[0])
        return absent(draft, fn, parameter);
      if (/\b(?:buf\w*|data|mem|bytes)\b/.test(words(parameter.name)))
        return lonePointer(draft, call, parameter, target);
      throw new Obstacle(`Nothing shows what ${parameter.name} of ${fn.name}, a void pointer, must point to.`);
    case "integer":
    case "enum":
    case "float": {
      const isOneNumber = !isByte(target) && !target.isConst && !parameter.arrayLength && !isUsedAsArray(fn, parameter);
      if (!isOneNumber || hasRepair(planner, "roomy-results")) return lonePointer(draft, call, parameter, target);
      return `&${local(draft, target, parameter.name, draft.dialect === "c" ? "0" : "{}")}`;
    }
    default:
      throw new Obstacle(`The rules cannot make a ${parameter.type.spelling} for ${parameter.name} of ${fn.name}.`);
  }
}

/** A pointer into a string, which the callee moves on. */
function cursor(draft: Draft, fn: CFunction, parameter: Variable, inner: CType): string | undefined {
  const element = pointee(inner);
  if (!element || !isCharacter(element) || takesData(fn) || draft.hasInput || soundsLikeOutput(parameter))
    return undefined;
  draft.guesses.push({
    explains: "memory",
    text: `${parameter.name} of ${fn.name} was taken for a cursor into a C string.`,
  });
  return local(draft, inner, parameter.name, `faultline_string(${takeInput(draft, parameter.name)})`);
}

/** A place for the callee to store a pointer. */
function resultPointer(draft: Draft, planner: Planner, fn: CFunction, parameter: Variable, inner: CType): string {
  const name = local(draft, inner, parameter.name, "NULL");
  draft.guesses.push({
    explains: "null",
    text: `${parameter.name} of ${fn.name} was taken for a result, and points to NULL.`,
  });
  // An end or an error position points into the input.
  if (!/\b(?:end\w*|rest|next|pos|tail)\b/.test(words(parameter.name))) keepPointer(draft, planner, fn, name, inner);
  return name;
}
