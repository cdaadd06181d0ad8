import type { Contract } from "../contract";
import { isStandardInput } from "../cpp/containers";
import type { CFunction, Variable } from "../declarations";
import { choice, type Draft, local, returnUnless, takeInput } from "../draft";
import {
  appendsTo,
  countsGroups,
  type Extent,
  isFixedBlock,
  isFormat,
  isIgnored,
  isNamedAfterResult,
  isOutputPath,
  isReadInto,
  isReadThrough,
  isScanned,
  isUsedAsString,
  soundsLikeOutput,
  soundsLikePath,
  words,
} from "../roles";
import { type CType, isByte, isCharacter, pointee } from "../types";

/** One call that is being written. `values` collects its arguments. */
export interface Call {
  fn: CFunction;
  extents: Extent[];
  values: Map<Variable, string>;
  /** Only the target has one. */
  contract?: Contract;
  /** False for a set-up call that gets none of the fuzzer's bytes. */
  withData: boolean;
}

/** True if the call has read-only data too, so that a writable buffer is likely to be for results. */
function hasConstData({ fn }: Call): boolean {
  return fn.parameters.some(
    (parameter) =>
      (pointee(parameter.type)?.isConst && pointee(parameter.type)?.kind !== "record") || isStandardInput(parameter),
  );
}

/** Passes a buffer together with its length or end. */
export function passExtent(draft: Draft, call: Call, extent: Extent): void {
  const { buffer, bound } = extent;
  const target = pointee(buffer.type) ?? buffer.type;
  const isCursor = target.kind === "pointer";
  const element = pointee(target) ?? target;
  const lengthType = pointee(bound.type) ?? bound.type;
  const isOutput =
    !element.isConst &&
    (soundsLikeOutput(buffer) ||
      soundsLikeOutput(bound) ||
      hasConstData(call) ||
      !call.withData ||
      isReadInto(call.fn, buffer));
  const unit = isByte(element) ? "" : `sizeof(${element.spelling})`;
  const lengthWidth = extent.by === "length" && lengthType.kind === "integer" ? lengthType.width : 8;

  const { memory, count } = isOutput
    ? outputMemory(draft, call, extent, unit, lengthWidth)
    : inputMemory(draft, call, extent, unit, lengthWidth);
  const start = local(draft, isCursor ? target : buffer.type, buffer.name, memory);
  call.values.set(buffer, isCursor ? `&${start}` : start);
  if (extent.by === "end") {
    const first = element.kind === "void" ? `(char *)${start}` : start;
    call.values.set(bound, local(draft, bound.type, bound.name, `${first} + ${count}`));
  } else {
    call.values.set(
      bound,
      pointee(bound.type)
        ? `&${local(draft, lengthType, bound.name, count)}`
        : bound.type.reference
          ? local(draft, lengthType, bound.name, count)
          : count,
    );
  }
  if (countsGroups(call.fn, extent)) {
    const text = `${bound.name} may count groups of elements, so ${buffer.name} may need to be longer than the harness made it.`;
    draft.guesses.push({ explains: "memory", text });
  }
  if (!isOutput && appendsTo(call.fn, extent)) {
    const text = `${call.fn.name} writes after the first ${bound.name} elements of ${buffer.name}, so it may expect room there.`;
    draft.guesses.push({ explains: "output", text });
  }
  if (isIgnored(call.fn, bound)) {
    const text = `${call.fn.name} never looks at ${bound.name}, so it may leave the size of ${buffer.name} to its callers.`;
    draft.guesses.push({ explains: "memory", text });
  }
}

/** The size of an output buffer, which varies with the input. */
export function capacity(draft: Draft, buffer: Variable): string {
  return choice(
    draft,
    `${buffer.name}_capacity`,
    2,
    (name, number) => `size_t ${name} = faultline_capacity(${number});`,
  );
}

function outputMemory(draft: Draft, { fn }: Call, { buffer, bound, by }: Extent, unit: string, lengthWidth: number) {
  // An object's working memory has an ordinary size, since its maker may ask for a power of two or some least.
  const count =
    draft.making.length > 0
      ? lengthWidth === 1
        ? "64"
        : "256"
      : lengthWidth === 1
        ? choice(draft, `${buffer.name}_capacity`, 1, (name, number) => `size_t ${name} = 127 - ${number} % 127;`)
        : capacity(draft, buffer);
  const size = unit ? `${count} * ${unit}` : count;
  // A count behind a pointer that the callee never reads is a result, and tells it nothing.
  const isTold = by === "end" || !(pointee(bound.type) || bound.type.reference) || isReadThrough(fn, bound);
  return { memory: isTold ? `faultline_output(${size})` : `faultline_scratch(fuzz.size + ${size})`, count };
}

function inputMemory(
  draft: Draft,
  { fn, contract, values }: Call,
  { buffer, bound }: Extent,
  unit: string,
  lengthWidth: number,
) {
  const input = takeInput(draft, buffer.name);
  const element = pointee(buffer.type);
  const largest = lengthWidth === 1 ? 127 : undefined;
  if (largest) draft.statements.push(`if (${input}.size > ${largest}) ${input}.size = ${largest};`);
  if (unit) draft.statements.push(`${input}.size -= ${input}.size % ${unit};`);
  const count = unit ? `${input}.size / ${unit}` : `${input}.size`;
  // No data at all is fair input, but no room at all, or no numbers to work on, is commonly ruled out unsaid.
  const least = Math.max(contract?.leastLength ?? 0, unit || !element?.isConst ? 1 : 0);
  if (contract && least > 0) draft.guards.push(`if (${count} < ${least}) return${draft.dialect === "c" ? " 0" : ""};`);
  // With `strncpy`'s kind of `n`, or text edited in place, the number is a limit and the NUL is the end.
  const isLimit = !element?.isConst || !/len|size|sz|bytes|end/.test(words(bound.name));
  const isText = element !== undefined && isCharacter(element) && isLimit && isUsedAsString(fn, buffer);
  const { flag, parameter } = contract?.terminatorFlag ?? {};
  const flags = !isText && parameter && values.get(parameter);
  const always = contract?.terminated || isText ? "faultline_terminated" : "faultline_bytes";
  const copy = flags ? `((uint64_t)${flags} & (uint64_t)${flag} ? faultline_terminated : faultline_bytes)` : always;
  if (isText && !element.isConst) return { memory: `${copy}(${input})`, count: `${count} + 1` };
  return { memory: `${copy}(${input})`, count };
}

/** True if the callee may open what the parameter names. One that only takes a path apart gets it as text. */
export function isPath({ contract }: Call, parameter: Variable): boolean {
  return soundsLikePath(parameter) && !contract?.leavesFilesAlone;
}

/** True for the `"rb"` of a function like `fopen`. */
export function isOpenMode(fn: CFunction, { name }: Variable): boolean {
  return /^(?:open )?mode$/.test(words(name)) && /open/i.test(fn.name);
}

/** The path of a scratch file that holds the input, or of the scratch folder. */
export function scratchPath(draft: Draft, { name }: Variable): string {
  const isFolder = /dir|folder|search/.test(words(name));
  return isFolder ? '(char *)"./"' : `faultline_file("${name}", ${takeInput(draft, name)})`;
}

/** Passes a pointer to numbers or bytes that has no length beside it. */
export function lonePointer(draft: Draft, call: Call, parameter: Variable, element: CType): string {
  const { name, type, arrayLength } = parameter;
  const { fn } = call;
  if (arrayLength) {
    const size = `(${arrayLength}) * sizeof(${element.spelling})`;
    const memory =
      element.isConst || !hasConstData(call)
        ? `faultline_filled(${takeInput(draft, name)}, ${size})`
        : `faultline_output(${size})`;
    draft.guesses.push({
      explains: "memory",
      text: `${fn.name} may expect more of ${name} than its size, such as a terminator.`,
    });
    return local(draft, type, name, memory);
  }

  const isOutput = soundsLikeOutput(parameter) || isNamedAfterResult(fn, parameter);
  const isInput =
    element.isConst ||
    (isCharacter(element) && isScanned(fn, parameter)) ||
    !(isOutput || hasConstData(call) || call.extents.length > 0);
  if (!isInput) return local(draft, type, name, "faultline_scratch(fuzz.size)");
  if (isCharacter(element) && isOutputPath(fn, parameter)) return local(draft, type, name, '(char *)"output"');
  if (isCharacter(element) && isPath(call, parameter)) return local(draft, type, name, scratchPath(draft, parameter));
  if (isCharacter(element) && isOpenMode(fn, parameter)) {
    const mode = (variable: string, number: string) => `const char *${variable} = ${number} & 1 ? "wb" : "rb";`;
    return call.contract ? choice(draft, name, 1, mode) : '"rb"';
  }
  const isNamedAsText = element.kind === "integer" && /\b(?:c?str|string|text)\b/.test(words(name));
  if (isCharacter(element) || (isByte(element) && (isNamedAsText || call.contract?.terminated))) {
    const next = fn.parameters[fn.parameters.indexOf(parameter) + 1];
    const shared = call.extents.find(
      ({ buffer, bound }) => buffer === next && /^(?:n|len|length|size|count)$/.test(bound.name),
    );
    if (shared && !isUsedAsString(fn, parameter)) {
      draft.guesses.push({ explains: "memory", text: `${shared.bound.name} may be the length of ${name} too.` });
    }
    if (!element.isConst)
      draft.guesses.push({ explains: "output", text: `${fn.name} is not told how much room ${name} has.` });
    if (isFormat(fn, parameter))
      draft.guesses.push({ explains: "all", text: `${name} is a format, which must suit what ${fn.name} prints.` });
    if (isFixedBlock(fn, parameter))
      draft.guesses.push({ explains: "memory", text: `${name} may be a block of a fixed size, and no C string.` });
    // A string that only sets an object up is no outside data, and that it has a first character goes without saying.
    const maker = draft.making.length > 0 && draft.hasInput ? "faultline_word" : "faultline_string";
    const text = local(draft, type, name, `${maker}(${takeInput(draft, name)})`);
    if (call.contract?.leastLength && call.extents.length === 0) returnUnless(draft, `*${text}`);
    return text;
  }
  draft.guesses.push({
    explains: "all",
    text: `${fn.name} is not told the size of ${name}, so it may trust what is in it.`,
  });
  return local(draft, type, name, `faultline_unsized(${takeInput(draft, name)})`);
}
