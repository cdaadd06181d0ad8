import type { Contract } from "./contract";
import type { CFunction, Variable } from "./declarations";
import { type Draft, freshName, takeInput } from "./draft";
import {
  appendsTo,
  countsGroups,
  type Extent,
  isIgnored,
  isReadThrough,
  isUsedAsString,
  soundsLikeOutput,
  words,
} from "./roles";
import { type CType, declare, isByte, isCharacter, pointee } from "./types";

/** One call that is being written. `values` collects its arguments. */
export interface Call {
  fn: CFunction;
  extents: Extent[];
  values: Map<Variable, string>;
  /** Only the target has one. */
  contract?: Contract;
}

function local(draft: Draft, type: CType, wanted: string, value: string): string {
  const name = freshName(draft, wanted);
  draft.statements.push(`${declare(type, name)} = ${value};`);
  return name;
}

/** True if the call has read-only data too, so that a writable buffer is likely to be for results. */
function hasConstData({ fn }: Call): boolean {
  return fn.parameters.some(({ type }) => pointee(type)?.isConst && pointee(type)?.kind !== "record");
}

/** Passes a buffer together with its length or end. */
export function passExtent(draft: Draft, call: Call, extent: Extent): void {
  const { buffer, bound } = extent;
  const target = pointee(buffer.type) ?? buffer.type;
  const isCursor = target.kind === "pointer";
  const element = pointee(target) ?? target;
  const lengthType = pointee(bound.type) ?? bound.type;
  const isOutput = !element.isConst && (soundsLikeOutput(buffer) || soundsLikeOutput(bound) || hasConstData(call));
  const unit = isByte(element) ? "" : `sizeof(${element.spelling})`;
  const lengthWidth = extent.by === "length" && lengthType.kind === "integer" ? lengthType.width : 8;

  const { memory, count } = isOutput
    ? outputMemory(draft, call, extent, unit, lengthWidth)
    : inputMemory(draft, call, extent, unit, lengthWidth);
  const start = local(draft, isCursor ? target : buffer.type, buffer.name, memory);
  call.values.set(buffer, isCursor ? `&${start}` : start);
  if (extent.by === "end") {
    call.values.set(bound, local(draft, bound.type, bound.name, `${start} + ${count}`));
  } else {
    call.values.set(bound, pointee(bound.type) ? `&${local(draft, lengthType, bound.name, count)}` : count);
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

function outputMemory(draft: Draft, { fn }: Call, { buffer, bound, by }: Extent, unit: string, lengthWidth: number) {
  const count = freshName(draft, `${buffer.name}_capacity`);
  // Zero bytes give the largest capacity, so that seeds and short inputs get room to work in.
  const [width, largest] = lengthWidth === 1 ? [1, 127] : [2, 4096];
  draft.choices.push({
    statement: `size_t ${count} = ${largest} - faultline_number(&fuzz, ${width}) % ${largest};`,
    width,
  });
  const size = unit ? `${count} * ${unit}` : count;
  // A count behind a pointer that the callee never reads is a result, and tells it nothing.
  const isTold = by === "end" || !pointee(bound.type) || isReadThrough(fn, bound);
  return { memory: isTold ? `faultline_output(${size})` : `faultline_scratch(fuzz.size + ${size})`, count };
}

function inputMemory(
  draft: Draft,
  { fn, contract }: Call,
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
  if (contract && least > 0) draft.statements.unshift(`if (${count} < ${least}) return 0;`);
  // With `strncpy`'s kind of `n`, or text edited in place, the number is a limit and the NUL is the end.
  const isLimit = !element?.isConst || !/len|size|sz|bytes|end/.test(words(bound.name));
  const isText = element !== undefined && isCharacter(element) && isLimit && isUsedAsString(fn, buffer);
  const copy = contract?.terminated || isText ? "faultline_terminated" : "faultline_bytes";
  if (isText && !element.isConst) return { memory: `${copy}(${input})`, count: `${count} + 1` };
  return { memory: `${copy}(${input})`, count };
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

  const isInput = element.isConst || !(soundsLikeOutput(parameter) || hasConstData(call) || call.extents.length > 0);
  if (!isInput) return local(draft, type, name, "faultline_scratch(fuzz.size)");
  if (isCharacter(element) && /\b(?:path|pathname|file|filename|fname)\b/.test(words(name))) {
    return local(draft, type, name, `faultline_file("${name}", ${takeInput(draft, name)})`);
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
    return local(draft, type, name, `faultline_string(${takeInput(draft, name)})`);
  }
  draft.guesses.push({
    explains: "all",
    text: `${fn.name} is not told the size of ${name}, so it may trust what is in it.`,
  });
  return local(draft, type, name, `faultline_unsized(${takeInput(draft, name)})`);
}
