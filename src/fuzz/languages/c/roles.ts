import { simpleName } from "./cpp/names";
import type { CFunction, Variable } from "./declarations";
import { isBoolean, isByte, isCharacter, pointee } from "./types";

/** A pointer parameter and the parameter that says where its memory ends. */
export interface Extent {
  buffer: Variable;
  /** A count, a pointer to a count, or an end pointer. */
  bound: Variable;
  by: "length" | "end";
}

const LENGTH = /\b(?:\w*len|length|\w*size|siz|\w*sz|n?bytes|count|cnt|num|nmemb|cap|capacity|max|avail|n|l|cb)\b/;
const NOT_LENGTH = /\b(?:n?bits?|off|offset|pos|index|idx|start|depth|width|height|stride|level|flags?|seed)\b/;
const ABOUT_OUTPUT = /\b(?:out\w*|dst\w*|dest\w*|result|target|cap|capacity)\b/;
const ABOUT_INPUT = /\b(?:in|inlen|input\w*|src\w*|source\w*)\b/;
const LIMIT = /\b(?:max\w*|limit|count|cnt|num|times)\b/;
const PART = /\b(?:prefix|suffix|skip|min|pad|padding|indent)\b/;
/** Things that take several elements of a buffer each. */
const LARGER_UNIT =
  /\bn?(?:blocks?|sectors?|pages?|frames?|pixels?|points?|vertices|pairs?|records?|entries|rows?|cols?|columns?|order|dim)\b/;
const LARGER_THAN_A_BYTE = /\bn?(?:d?words?|samples?|regs|registers?|items?|elems|elements?|leds?)\b/;
const DELIMITER = /\b(?:tag|mark\w*|delim\w*|sep\w*|token|quote|word|pattern|chars)\b/;
const END = /\b(?:end\w*|\w*end|last|limit|stop|e)\b/;

/** A name as lower-case words: `dstCapacity` and `dst_capacity` both give `dst capacity`. */
export function words(name: string): string {
  return name
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .replace(/([A-Z])([A-Z][a-z])/g, "$1 $2")
    .replace(/[_\d]+/g, " ")
    .trim()
    .toLowerCase();
}

/** The words of a function's own name, without its namespaces and classes. */
export function verbs({ name }: Pick<CFunction, "name">): string {
  return words(simpleName(name));
}

/** True if the name says that the parameter names a file. */
export function soundsLikePath({ name }: Variable): boolean {
  return /\b(?:path|pathname|file|filename|filepath|fname|dir|dirname|basedir|directory|folder)\b/.test(words(name));
}

/** True if the function writes to the file that it is given, and does not read it. */
export function writesFile(fn: CFunction): boolean {
  return /\b(?:f?write|f?print|dump|save|log)/.test(verbs(fn)) && !/\b(?:f?read|f?get[cs]|getline)\s*\(/.test(fn.body);
}

/** True for the name of a file that the function itself opens to write. */
export function isOutputPath(fn: CFunction, variable: Variable): boolean {
  return soundsLikePath(variable) && writesFile(fn) && uses(fn, variable, String.raw`\bfopen\s*\(\s*@`);
}

/** True if the name says that the callee writes here. */
export function soundsLikeOutput(variable: Variable): boolean {
  return ABOUT_OUTPUT.test(words(variable.name));
}

/** True for the `decoded` of a function that decodes. */
export function isNamedAfterResult(fn: CFunction, { name }: Variable): boolean {
  const done = words(name).split(" ");
  return verbs(fn)
    .split(" ")
    .some((verb) => done.includes(`${verb.replace(/e$/, "")}ed`));
}

export function isLength({ name, type }: Variable): boolean {
  const target = pointee(type);
  const number = target ?? type;
  if (number.kind !== "integer" || isBoolean(number) || NOT_LENGTH.test(words(name))) return false;
  if (target || (type.reference && !type.isConst)) return !isByte(number) && LENGTH.test(words(name));
  return LENGTH.test(words(name)) || number.aliases.some((alias) => /size/i.test(alias));
}

/** True for the number that follows a buffer and is named by its initial, as in `(d, ds)` or `(buf, bl)`. */
function isTerseLength(fn: CFunction, buffer: Variable, bound: Variable): boolean {
  const initial = /^[a-z]/.exec(buffer.name)?.[0];
  const isNext = fn.parameters.indexOf(bound) === fn.parameters.indexOf(buffer) + 1;
  const isNumber =
    bound.type.kind === "integer" && !bound.type.reference && !isByte(bound.type) && !isBoolean(bound.type);
  const names = initial ? [`${initial}s`, `${initial}l`, `${initial}n`, `n${initial}`] : [];
  return isNext && isNumber && names.includes(bound.name) && !isUsedAsString(fn, buffer);
}

function isBuffer(variable: Variable): boolean {
  const target = pointee(variable.type);
  if (!target || variable.arrayLength || isLength(variable)) return false;
  return ["void", "integer", "float"].includes(target.kind);
}

/** How well a length's name and place fit a buffer. Zero or less is no fit. */
function affinity(fn: CFunction, buffer: Variable, length: Variable): number {
  const element = pointee(buffer.type);
  const distance = fn.parameters.indexOf(length) - fn.parameters.indexOf(buffer);
  const said = words(length.name);
  if (!element) return 0;
  const stem = words(buffer.name).replaceAll(" ", "");
  if (stem.length > 1 && said.replaceAll(" ", "").includes(stem) && !LENGTH.test(stem)) return 10;
  if (PART.test(said) || (element.isConst && ABOUT_OUTPUT.test(said))) return 0;
  // In `truncate(text, max)` the text is a C string and the number is something else.
  if (element.isConst && isCharacter(element) && LIMIT.test(said)) return 0;
  if (soundsLikeOutput(buffer) && ABOUT_INPUT.test(said)) return 0;
  if (!isByte(element)) return distance === 1 ? 3 : 0;
  if (element.kind === "void" && /\b(?:user\w*|opaque|ctx|context|arg|cookie)\b/.test(words(buffer.name))) return 0;
  if (ABOUT_OUTPUT.test(said) || (ABOUT_INPUT.test(said) && element.isConst)) return distance === 1 ? 8 : 7;
  // In `(source, dest, size, room)` the lengths come in the order of their buffers.
  const [buffers, lengths] = [fn.parameters.filter(isBuffer), fn.parameters.filter(isLength)];
  if (
    buffers.length === 2 &&
    lengths.length === 2 &&
    distance === 2 &&
    buffers.indexOf(buffer) === lengths.indexOf(length)
  )
    return 6.5;
  // `out_len` aside, a count behind a pointer is more often a result than a bound.
  if (length.type.reference && !length.type.isConst) return element.isConst ? 0 : Number(distance === 1);
  if (pointee(length.type)) return distance === 1 ? 2 : 0;
  // Raw bytes cannot say where they end, so they have the first claim on a length.
  if (element.isConst && !isCharacter(element) && distance > 0) return distance === 1 ? 6 : 5;
  if (distance === 1) return 4;
  return distance === -1 ? 3 : 1;
}

/** Pairs each buffer with its length or end pointer, where the names and the order show one. */
export function findExtents(fn: CFunction): Extent[] {
  const extents: Extent[] = [];
  const isFree = (variable: Variable) =>
    !extents.some(({ buffer, bound }) => variable === buffer || variable === bound);

  fn.parameters.forEach((bound, index) => {
    const buffer = fn.parameters[index - 1];
    if (!buffer || !isBuffer(bound) || !END.test(words(bound.name))) return;
    // An `end_tag` is a text to look for, and no place in the buffer.
    if (DELIMITER.test(words(bound.name)) || isUsedAsString(fn, bound)) return;
    const start = pointee(buffer.type);
    const element = start && (pointee(start) ?? start);
    if (element?.kind === pointee(bound.type)?.kind && isFree(buffer)) extents.push({ buffer, bound, by: "end" });
  });

  // As in `iconv`, a cursor and the count of what is left both move on.
  fn.parameters.forEach((bound, index) => {
    const buffer = fn.parameters[index - 1];
    const element = buffer && pointee(pointee(buffer.type) ?? buffer.type);
    if (!buffer || !element || !pointee(buffer.type) || !isByte(element) || !isFree(buffer) || !isFree(bound)) return;
    const isCounted = pointee(bound.type)?.aliases.includes("size_t") || (pointee(bound.type) && isLength(bound));
    const isOnlyData = !fn.parameters.some(
      (other) => isBuffer(other) && pointee(other.type)?.isConst && other !== bound,
    );
    const hasState = fn.parameters.some(({ type }) => pointee(type)?.kind === "record" && !pointee(type)?.isConst);
    const isMovedOn = hasState && /^buf/.test(buffer.name) && isPassedOn(fn, buffer) && isPassedOn(fn, bound);
    const isCursor =
      isReadThrough(fn, buffer) || isMovedOn || (element.isConst && isOnlyData && !soundsLikeOutput(buffer));
    if (isCounted && isCursor && !/alloc\w*\s*\(/.test(fn.body)) extents.push({ buffer, bound, by: "length" });
  });

  const pairs = fn.parameters
    .filter(isBuffer)
    .flatMap((buffer) => fn.parameters.map((bound) => ({ buffer, bound })))
    .filter(({ buffer, bound }) => isLength(bound) || isTerseLength(fn, buffer, bound))
    .map((pair) => ({ ...pair, score: affinity(fn, pair.buffer, pair.bound) }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score);
  for (const { buffer, bound } of pairs) {
    if (isFree(buffer) && isFree(bound)) extents.push({ buffer, bound, by: "length" });
  }
  return extents;
}

/** Whether the body matches `pattern`, in which `@` stands for the parameter. */
function uses(fn: CFunction, variable: Variable, pattern: string): boolean {
  const name = variable.name.replaceAll("$", "\\$");
  const body = fn.body.replace(new RegExp(`\\(\\s*void\\s*\\)\\s*\\(?\\s*${name}\\b`, "g"), "");
  return new RegExp(pattern.replaceAll("@", `(?<![\\w.]|->)${name}\\b`)).test(body);
}

/** True if the body is known and never looks at the parameter. */
export function isIgnored(fn: CFunction, variable: Variable): boolean {
  return fn.body !== "" && !uses(fn, variable, "@");
}

/** True if the body passes the parameter to `strlen` and the like, or looks for its NUL. */
export function isUsedAsString(fn: CFunction, variable: Variable): boolean {
  return uses(
    fn,
    variable,
    String.raw`\bstr(?:len|cpy|cat|dup|chr|cmp|str)\s*\([^;]*@|(?:while\s*\(|;|&&)\s*(?:\*@|@\[\w+\])\s*(?:&&|;|\))`,
  );
}

/** True if the body reads a writable string up to its NUL and adds nothing to it, as a parser that works in place does. */
export function isScanned(fn: CFunction, variable: Variable): boolean {
  const isWrittenTo = uses(fn, variable, String.raw`\b(?:str[nl]?c(?:py|at)|v?sn?printf|mem(?:cpy|move))\s*\(\s*@`);
  return !soundsLikeOutput(variable) && !isWrittenTo && isUsedAsString(fn, variable);
}

/** True for a string that is named as a format and handed on to `printf` or its kin. Programmers write those. */
export function isFormat(fn: CFunction, variable: Variable): boolean {
  return (
    /\b(?:fmt|format)\b/.test(words(variable.name)) && uses(fn, variable, String.raw`(?:printf|scanf)\w*\s*\([^;]*@`)
  );
}

/** True for a digest, a key or the like in `char`s, of which the body takes a constant number. */
export function isFixedBlock(fn: CFunction, variable: Variable): boolean {
  const isBinary = /\b(?:digest|hash|sha|md|key|iv|nonce|salt|block|raw|bin|bytes)\b/.test(words(variable.name));
  const counted = String.raw`;\s*(\w+)\s*(?:<|!=)\s*\(?\d[^}]*?@\s*\[[^\]]*\b\1\b`;
  const copied = String.raw`\bmem\w+\s*\([^;]*@[^;]*,\s*\(?(?:\d+|sizeof\b[^;,]*)\)+\s*[;=!)]`;
  return isBinary && !isUsedAsString(fn, variable) && uses(fn, variable, `${counted}|${copied}`);
}

/** True if the body indexes the pointer or steps it on, so that it stands for more than one value. */
export function isUsedAsArray(fn: CFunction, variable: Variable): boolean {
  return uses(fn, variable, String.raw`@\s*\[|(?<!\*\s*)@\s*\+|\*\s*@\s*\+\+`);
}

/** True if the length may count groups of elements, such as pixels or rows, going by its name or by a loop over it. */
export function countsGroups(fn: CFunction, { buffer, bound }: Extent): boolean {
  const said = words(bound.name);
  const isSizeOfOne = /len|size|sz|bytes/.test(said);
  const holdsBytes = isByte(pointee(buffer.type) ?? buffer.type);
  if (!isSizeOfOne && (LARGER_UNIT.test(said) || (holdsBytes && LARGER_THAN_A_BYTE.test(said)))) return true;
  const loops = fn.body.matchAll(new RegExp(String.raw`;\s*(\w+)\s*(?:<|!=)\s*${bound.name}\s*;`, "g"));
  return [...loops].some(([, counter]) => {
    const scaled = String.raw`(?:\b${counter}\s*(?:\*|<<)|\*\s*${counter}\b)`;
    return uses(fn, buffer, String.raw`@\s*(?:\[|\+)[^\];,]*${scaled}`);
  });
}

/** True if the body writes just after the buffer's content, as in `frame[len] = crc`, and so counts on spare room. */
export function appendsTo(fn: CFunction, { buffer, bound }: Extent): boolean {
  if (/size|siz|sz|cap|max|avail/.test(words(bound.name))) return false;
  const end = String.raw`${bound.name}\s*(?:\+\+|\+\s*\w+)?\s*`;
  const copies = String.raw`\b(?:mem(?:cpy|move|set)|strn?cpy|sn?printf)\s*\(\s*`;
  return uses(fn, buffer, String.raw`@\s*\[\s*${end}\]\s*=[^=]|${copies}(?:@\s*\+|&\s*@\s*\[)\s*${end}\]?\s*,`);
}

/** True if the body reads the number behind a pointer, and does not just store one there. */
export function isReadThrough(fn: CFunction, variable: Variable): boolean {
  return uses(fn, variable, String.raw`\*\s*@(?!\s*(?:=[^=]|\+=|\)\s*\+\+))`);
}

/** True for the buffer of a `read(handle, buffer, size)`, whose data comes from the handle. */
export function isReadInto(fn: CFunction, buffer: Variable): boolean {
  const hasHandle = fn.member?.kind === "method" || fn.parameters.some(({ type }) => pointee(type)?.kind === "record");
  const isLookedAt = uses(
    fn,
    buffer,
    String.raw`(?<!&\s*)@\s*\[[^\]]*\]\s*(?:==|[^=\s])|[=(,]\s*\*\s*@|\bmem\w+\s*\([^,;]*,\s*@`,
  );
  return (
    hasHandle &&
    pointee(buffer.type)?.isConst === false &&
    /(?:read|\bgets?|\bfetch)\b/.test(verbs(fn)) &&
    !isLookedAt &&
    !ABOUT_INPUT.test(words(buffer.name)) &&
    pointee(buffer.type)?.kind !== "pointer"
  );
}

/** True if the body starts the struct afresh, so that it is a place for a result. */
export function isCleared(fn: CFunction, variable: Variable): boolean {
  return uses(fn, variable, String.raw`memset\s*\([\s(]*@[\s)]*,|\*\s*@\s*=[^=]`);
}

/** True if the body tests the pointer before it uses it. */
export function isNullChecked(fn: CFunction, variable: Variable): boolean {
  return uses(fn, variable, String.raw`(?:\(|&&|\|\|)\s*!?\s*@\s*(?:&&|\|\||[!=]=)|if\s*\(\s*!?\s*@\s*\)|@\s*\?`);
}

/** True if the body puts another value in place of a zero. */
export function hasFallback(fn: CFunction, variable: Variable): boolean {
  return uses(
    fn,
    variable,
    String.raw`@\s*(?:(?:!=|>)\s*0\s*)?\)?\s*\?\s*@|(?:!\s*@|@\s*<?==?\s*0)\s*\)\s*\{?\s*@\s*=[^=]`,
  );
}

/** True if the body hands the parameter to another function. */
export function isPassedOn(fn: CFunction, variable: Variable): boolean {
  return uses(fn, variable, String.raw`\b(?!if|for|while|switch|return|sizeof)\w+\s*\((?:[^;()]*,)?\s*&?@\s*[,)+]`);
}

/** True if the body reads a field of the struct that it has not set or cleared first. */
export function readsFields(fn: CFunction, variable: Variable): boolean {
  if (isCleared(fn, variable)) return false;
  const assigned = new Set<string>();
  for (const [, field = "", rest = ""] of fn.body.matchAll(
    new RegExp(String.raw`\b${variable.name}\s*\)?\s*(?:->|\.)\s*(\w+)(?=(\s*(?:\[[^\]]*\]\s*)?=[^=]|\s*,)?)`, "g"),
  )) {
    if (rest !== "") assigned.add(field);
    else if (!assigned.has(field)) return true;
  }
  return assigned.size === 0 && !soundsLikeOutput(variable) && !isIgnored(fn, variable);
}

/** True if the number says where or how far: a wrong one overruns a buffer through no fault of the callee. */
export function isPositional(fn: CFunction, variable: Variable): boolean {
  const said = words(variable.name);
  return (
    LENGTH.test(said) ||
    /\b(?:n?bits?|off|offset|pos|index|idx|start|width|height|stride|rows|cols|[ijkwh])\b/.test(said) ||
    isIndex(fn, variable) ||
    uses(fn, variable, String.raw`[-+*<]=?\s*@|@\s*[-+*]`)
  );
}

/** True if the body picks an element by it. */
export function isIndex(fn: CFunction, variable: Variable): boolean {
  return uses(fn, variable, String.raw`\[[^\]]*@`);
}

/** True for a set of bits, any of which a caller may pass. */
export function isFlags(fn: CFunction, variable: Variable): boolean {
  return /\b(?:flags|options|opts)\b/.test(words(variable.name)) && !isIndex(fn, variable);
}

/** True if the function refuses values above a limit, and so takes the number's range upon itself. */
export function isRangeChecked(fn: CFunction, variable: Variable): boolean {
  const isSigned = variable.type.kind === "integer" && !variable.type.builtin.includes("unsigned");
  const refuses = (test: string) =>
    uses(fn, variable, String.raw`\bif\s*\([^;{]*${test}[^;{]*\)\s*\{?\s*(?:return|goto)\b`);
  return refuses(String.raw`@\s*>=?\s*[^0>=\s]`) && (!isSigned || refuses(String.raw`@\s*<=?\s*[01]\b`));
}
