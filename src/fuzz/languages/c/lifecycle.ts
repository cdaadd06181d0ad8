import type { CFunction, Declarations, Variable } from "./declarations";
import { findExtents, soundsLikeOutput, words } from "./roles";
import { type CType, isByte, pointedRecord, pointee } from "./types";

const CREATES = /\b(?:create|new|init|initiali[sz]e|open|alloc|make|setup)\b/;
const PARSES = /\b(?:parse|loads?|loadb|decode|read|from|unpack)\b/;
const FEEDS = /\bset\b.*\b(?:input|buffer|source|data)\b|\bfeed\b/;
/** Best first: `json_decref` suits a counted object better than the `json_delete` behind it. */
const DESTROYS = [
  /\b(?:decref|unref|put)$/,
  /\b(?:destroy|delete|free|dispose)\b/,
  /\b(?:release|close|cleanup|deinit|fini|end)$/,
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
    const element = pointee(parameter.type);
    if (parameter.type.kind === "pointer" && isFile(parameter.type)) return !soundsLikeOutput(parameter);
    if (!element || soundsLikeOutput(parameter) || /\bversion\b/.test(words(parameter.name))) return false;
    return (
      extents.some(({ buffer }) => buffer === parameter) ||
      (element.isConst && element.kind === "integer" && isByte(element))
    );
  });
}

export function isFile(type: CType): boolean {
  return pointee(type)?.aliases.includes("FILE") ?? false;
}

function takesFirst(fn: CFunction, tag: string): boolean {
  return fn.parameters[0] !== undefined && pointedRecord(fn.parameters[0].type) === tag;
}

/** How a function hands over an object of this struct: as its result, through a `T **`, or in the caller's memory. */
export function handover(fn: CFunction, tag: string, api: Api): "result" | "pointer" | "in place" | undefined {
  const takesOne = fn.parameters.some(({ type }) => pointedRecord(type) === tag);
  if (pointedRecord(fn.returns) === tag && !takesOne) return "result";
  const givesOne = fn.parameters.some(({ type }) => type.kind === "pointer" && pointedRecord(type.to) === tag);
  if (givesOne && !takesOne) return "pointer";
  const initialises = /\b(?:init|initiali[sz]e|setup)$/.test(words(fn.name));
  return initialises && takesFirst(fn, tag) && api.declarations.records.has(tag) ? "in place" : undefined;
}

/** How many leading words two names share: `yaml_parser_parse` goes with `yaml_parser_initialize`. */
function kinship(a: string, b: string): number {
  const [first, second] = [words(a).split(" "), words(b).split(" ")];
  const differs = first.findIndex((word, index) => word !== second[index]);
  return differs < 0 ? first.length : differs;
}

function bestFor(user: CFunction, candidates: CFunction[]): CFunction[] {
  return candidates.toSorted(
    (a, b) =>
      words(a.name).split(" ").length -
        kinship(a.name, user.name) -
        (words(b.name).split(" ").length - kinship(b.name, user.name)) || a.parameters.length - b.parameters.length,
  );
}

/** The functions that make an object for `user`, best first. With `fromData`, those that make it from the input lead. */
export function findConstructors(tag: string, user: CFunction, api: Api, fromData: boolean): CFunction[] {
  const makers = api.functions.filter((fn) => fn !== user && !fn.variadic && handover(fn, tag, api));
  const plain = bestFor(
    user,
    makers.filter((fn) => CREATES.test(words(fn.name))),
  );
  if (!fromData) return plain;
  const parsers = makers.filter(
    (fn) => takesData(fn) && PARSES.test(words(fn.name)) && !/\bf(?:ile|d)?$/.test(words(fn.name)),
  );
  return [...bestFor(user, parsers), ...plain];
}

/** The function that hands an object its input, such as `parser_set_input`. */
export function findFeeder(tag: string, user: CFunction, api: Api): CFunction | undefined {
  const feeds = (fn: CFunction) => FEEDS.test(words(fn.name)) && takesFirst(fn, tag) && findExtents(fn).length === 1;
  return api.functions.find((fn) => fn !== user && fn.parameters.length === 3 && feeds(fn));
}

/** The function that frees an object made by `maker`. */
export function findDestructor(tag: string, maker: CFunction, api: Api): CFunction | undefined {
  const candidates = bestFor(
    maker,
    api.functions.filter((fn) => fn.parameters.length === 1 && takesFirst(fn, tag)),
  );
  return DESTROYS.flatMap((pattern) => candidates.filter((fn) => pattern.test(words(fn.name))))[0];
}

/** The name of the function that frees a pointer handed over by `maker`, if the pointer is the caller's to free. */
export function findFree(type: CType, maker: CFunction, api: Api, allocates: boolean): string | undefined {
  const target = pointee(type);
  if (!target || target.isConst || /\b(?:get|find|lookup|peek|at|next)\b/.test(words(maker.name))) return undefined;
  if (target.kind === "record") return findDestructor(target.tag, maker, api)?.name;
  if (!allocates || !(isByte(target) || target.kind === "integer")) return undefined;
  const frees = (fn: CFunction) =>
    /\bfree$/.test(words(fn.name)) &&
    fn.parameters.length === 1 &&
    fn.parameters.every(({ type }) => pointee(type)?.kind === "void");
  return api.functions.find(frees)?.name ?? "free";
}

/** A library's own start-up call, such as `codec_init(void)`. */
export function findStartup(user: CFunction, api: Api): CFunction | undefined {
  const starts = (fn: CFunction) =>
    fn.parameters.length === 0 && fn.returns.kind !== "pointer" && fn.returns.kind !== "record";
  return bestFor(
    user,
    api.functions.filter((fn) => fn !== user && starts(fn)),
  ).find(
    (fn) => /\b(?:init|initiali[sz]e)\b/.test(words(fn.name)) && (kinship(fn.name, user.name) > 0 || !fn.isStatic),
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
    other.parameters.length === 0 && other.returns.kind === "pointer" && /\bversion$/.test(words(other.name));
  const teller = position === version ? api.functions.find(tells) : undefined;
  return teller && `${teller.name}()`;
}
