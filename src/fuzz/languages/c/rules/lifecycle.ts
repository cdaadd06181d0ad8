import { isStandardInput } from "../cpp/containers";
import type { CFunction, Declarations, Variable } from "../declarations";
import { findExtents, isOutputPath, isReadInto, soundsLikeOutput, verbs, words, writesFile } from "../roles";
import { type CType, isByte, isCharacter, pointedRecord, pointee } from "../types";

export const CREATES = /\b(?:create\w*|(?!re)\w*new\w*|init|initiali[sz]e|\w*open|alloc|make|setup)\b/;
export const PARSES = /\b(?:parse|loads?|loadb|decode|read|from|unpack)\b/;
const FEEDS = /\bset\b.*\b(?:input|buffer|source|data)\b|\bfeed\b/;
const DROPS_REFERENCE = /\b(?:decref|unref|put)$/;
/** What was opened is closed, sooner than given to a `free_frames` that frees a part of it. */
const ENDS_OPENED = [DROPS_REFERENCE, /\b(?:destroy|delete|free|dispose)$/, /close(?: file)?$/];
/** Best first: `json_decref` suits a counted object better than the `json_delete` behind it. */
const DESTROYS = [
  DROPS_REFERENCE,
  /\b(?:destroy|delete|free|dispose)\b/,
  /\b(?:release|\w*close|\w+free|cleanup|deinit|uninit|fini|end|clear)(?: file)?$/,
];

/** The functions that a harness may call, in the order of their declarations. */
export interface Api {
  declarations: Declarations;
  functions: CFunction[];
}

/** True if the function has a parameter that can carry the fuzzer's bytes. */
export function takesData(fn: CFunction): boolean {
  const extents = findExtents(fn);
  return fn.parameters.some((parameter) => {
    if (
      isStandardInput(parameter) ||
      extents.some(
        ({ buffer }) =>
          buffer === parameter && pointee(pointee(buffer.type) ?? buffer.type)?.isConst && !soundsLikeOutput(buffer),
      )
    )
      return true;
    const element = pointee(parameter.type);
    if (parameter.type.kind === "pointer" && isFile(parameter.type))
      return !soundsLikeOutput(parameter) && !writesFile(fn);
    if (
      !element ||
      soundsLikeOutput(parameter) ||
      isReadInto(fn, parameter) ||
      isOutputPath(fn, parameter) ||
      /\bversion\b/.test(words(parameter.name))
    )
      return false;
    return (
      extents.some(({ buffer }) => buffer === parameter) ||
      (element.isConst && element.kind === "integer" && isByte(element))
    );
  });
}

export function isFile(type: CType): boolean {
  return pointee(type)?.aliases.includes("FILE") ?? false;
}

/** True for a free function whose first parameter points to this struct. */
export function takesFirst(fn: CFunction, tag: string): boolean {
  return !fn.member && fn.parameters[0] !== undefined && pointedRecord(fn.parameters[0].type) === tag;
}

/** How a function hands over an object of this struct: as its result, through a `T **`, or in the caller's memory. */
export function handover(fn: CFunction, tag: string, api: Api): "result" | "pointer" | "in place" | undefined {
  const takesOne = fn.parameters.some(({ type }) => pointedRecord(type) === tag);
  if (pointedRecord(fn.returns) === tag && !takesOne) return "result";
  const givesOne = fn.parameters.some(({ type }) => type.kind === "pointer" && pointedRecord(type.to) === tag);
  if (givesOne && !takesOne) return "pointer";
  const initialises = /\b(?:\w*init|initiali[sz]e|setup|open)$(?<!deinit|uninit)/.test(verbs(fn));
  return initialises && takesFirst(fn, tag) && api.declarations.records.has(tag) ? "in place" : undefined;
}

/** How many leading words two names share: `yaml_parser_parse` goes with `yaml_parser_initialize`. */
function kinship(a: string, b: string): number {
  const [first, second] = [words(a).split(" "), words(b).split(" ")];
  const differs = first.findIndex((word, index) => word !== second[index]);
  return differs < 0 ? first.length : differs;
}

/** Orders functions by how well their names go with that of `user`. */
export function bestFor(user: CFunction, candidates: CFunction[]): CFunction[] {
  return candidates.toSorted(
    (a, b) =>
      words(a.name).split(" ").length -
        kinship(a.name, user.name) -
        (words(b.name).split(" ").length - kinship(b.name, user.name)) || a.parameters.length - b.parameters.length,
  );
}

/** The functions that make an object for `user`, best first. With `fromData`, those that make it from the input lead. */
export function findConstructors(tag: string, user: CFunction, api: Api, fromData: boolean): CFunction[] {
  const makers = api.functions.filter((fn) => fn !== user && !fn.variadic && !fn.member && handover(fn, tag, api));
  const plain = bestFor(
    user,
    makers.filter((fn) => CREATES.test(verbs(fn))),
  );
  if (!fromData) return plain;
  const parsers = makers.filter((fn) => takesData(fn) && PARSES.test(verbs(fn)) && !/\bf(?:ile|d)?$/.test(verbs(fn)));
  return [...bestFor(user, parsers), ...plain];
}

/** The function that hands an object its input, such as `parser_set_input`. */
export function findFeeder(tag: string, user: CFunction, api: Api): CFunction | undefined {
  const feeds = (fn: CFunction) => FEEDS.test(verbs(fn)) && takesFirst(fn, tag) && findExtents(fn).length === 1;
  return api.functions.find((fn) => fn !== user && fn.parameters.length === 3 && feeds(fn));
}

function isErrorSlot({ name, type }: Variable): boolean {
  return pointee(type)?.kind === "integer" && /err|status/i.test(name);
}

export function isDestructor(fn: Pick<CFunction, "name">): boolean {
  return DESTROYS.some((pattern) => pattern.test(verbs(fn)));
}

/** A statement that calls a destructor. Where it can also report an error, it gets a place for that. */
export function destruction(destructor: CFunction, object: string): string {
  const args = destructor.parameters.map((parameter) =>
    isErrorSlot(parameter) ? `(${parameter.type.spelling})faultline_output(8)` : object,
  );
  return `${destructor.name}(${args.join(", ")});`;
}

/** The function that frees an object made by `maker`. */
export function findDestructor(tag: string, maker: CFunction, api: Api): CFunction | undefined {
  const takesOnlyIt = (fn: CFunction) => {
    const [object, other] = fn.parameters.filter((parameter) => !isErrorSlot(parameter));
    return !fn.member && object !== undefined && !other && pointedRecord(object.type) === tag;
  };
  const candidates = bestFor(maker, api.functions.filter(takesOnlyIt));
  const patterns = /open\b/.test(verbs(maker)) ? [...ENDS_OPENED, ...DESTROYS] : DESTROYS;
  return patterns.flatMap((pattern) => candidates.filter((fn) => pattern.test(verbs(fn))))[0];
}

/** What frees a list of strings. Constant ones are only lent. */
function listFree(api: Api, character: CType): CFunction | string | undefined {
  const isList = ({ type }: Variable) =>
    type.kind === "pointer" && type.to.kind === "pointer" && isCharacter(type.to.to);
  const own = api.functions.find(
    (fn) => !fn.member && fn.parameters.length === 1 && isDestructor(fn) && fn.parameters.every(isList),
  );
  return own ?? (character.isConst ? "free" : "faultline_free_list");
}

/** What frees a pointer handed over by `maker`, if the pointer is the caller's to free: a function, `free` or `delete`. */
export function findFree(type: CType, maker: CFunction, api: Api, allocates: boolean): CFunction | string | undefined {
  const target = pointee(type);
  if (!target || target.isConst || /\b(?:get|find|lookup|peek|at)\b/.test(verbs(maker))) return undefined;
  // What a method returns by plain pointer mostly stays its object's.
  const isLent = maker.member?.kind === "method" && !/\b(?:new|create|make|clone|release)\b/.test(verbs(maker));
  if (isLent || (/\bnext\b/.test(verbs(maker)) && !/\w*(?:alloc|new|create|dup)\w*\s*\(/.test(maker.body)))
    return undefined;
  if (target.kind === "record") {
    const canDelete = api.declarations.classes.get(target.tag)?.hasPublicDestructor && allocates;
    return findDestructor(target.tag, maker, api) ?? (canDelete ? "delete" : undefined);
  }
  const item = pointee(target);
  if (item && isCharacter(item)) return allocates && !/\bnew\b/.test(maker.body) ? listFree(api, item) : undefined;
  if (!allocates || !(isByte(target) || target.kind === "integer")) return undefined;
  if (/\bnew\b[^;(]*\[/.test(maker.body)) return "delete[]";
  const frees = (fn: CFunction) =>
    /\bfree$/.test(verbs(fn)) &&
    !fn.member &&
    fn.parameters.length === 1 &&
    fn.parameters.every(({ type }) => pointee(type)?.kind === "void");
  return api.functions.find(frees) ?? "free";
}

/** A library's own start-up call, such as `codec_init(void)`. */
export function findStartup(user: CFunction, api: Api): CFunction | undefined {
  const starts = (fn: CFunction) =>
    !fn.member && fn.parameters.length === 0 && fn.returns.kind !== "pointer" && fn.returns.kind !== "record";
  return bestFor(
    user,
    api.functions.filter((fn) => fn !== user && starts(fn)),
  ).find(
    (fn) => /\b(?:init|initiali[sz]e)(?: \w+)?$/.test(verbs(fn)) && (kinship(fn.name, user.name) > 0 || !fn.isStatic),
  );
}

/** The arguments by which `init_(object, version, size)` checks that it and its caller share one header. */
export function versionCheck(api: Api, fn: CFunction, parameter: Variable): string | undefined {
  const [object] = fn.parameters;
  const version = fn.parameters.findIndex(
    ({ name, type }) => /\bversion\b/.test(words(name)) && type.kind === "pointer",
  );
  const position = fn.parameters.indexOf(parameter);
  if (version < 0 || !object) return undefined;
  if (position === version + 1 && /\bsize\b/.test(words(parameter.name))) return `sizeof *(${object.type.spelling})0`;
  const tells = (other: CFunction) =>
    other.parameters.length === 0 && other.returns.kind === "pointer" && /\bversion$/.test(verbs(other));
  const teller = position === version ? api.functions.find(tells) : undefined;
  return teller && `${teller.name}()`;
}
