import { type Call, lonePointer, passExtent } from "./buffers";
import { emptyCallback, readerCallback } from "./callbacks";
import type { CFunction, Variable } from "./declarations";
import { type Draft, emptyDraft, freshName, Obstacle, returnUnless, takeInput } from "./draft";
import { findFree, findStartup, isFile, takesData, versionCheck } from "./lifecycle";
import { objectArgument, structValue } from "./objects";
import { hasRepair, type Planner } from "./planner";
import { type Extent, findExtents, isUsedAsArray, soundsLikeOutput, words } from "./roles";
import { guessedNumber, legalValue, plainNumber } from "./scalars";
import { type CType, declare, isByte, isCharacter, pointee } from "./types";

/** The callee only hands such a pointer back to a callback. */
const USER_DATA = /\b(?:user\w*|opaque|cookie|arg|priv\w*|closure|data|ctx|context)\b/;

/** Plans the body of a harness that calls the target once. Throws an `Obstacle` if the rules cannot. */
export function planHarness(facts: Omit<Planner, "setupArguments">): Draft {
  const { api, target, contract } = facts;
  const planner: Planner = {
    ...facts,
    setupArguments(draft, fn, given, withData) {
      const call = { fn, extents: withData ? findExtents(fn) : [], values: given };
      for (const parameter of fn.parameters) {
        if (given.has(parameter)) continue;
        const check = versionCheck(api, fn, parameter);
        if (check) given.set(parameter, check);
        else if (!withData && pointee(parameter.type)) given.set(parameter, absent(draft, fn, parameter));
      }
      return callText(draft, planner, call);
    },
  };
  if (target.variadic)
    throw new Obstacle(`${target.name} takes a variable list of arguments, whose types only its callers know.`);

  const draft = emptyDraft(api.declarations.functions.keys());
  const startup = findStartup(target, api);
  if (startup) {
    const started = freshName(draft, "started");
    draft.statements.push(`static int ${started};`, `if (!${started}) ${startup.name}();`, `${started} = 1;`);
    draft.calls.push(startup.name);
  }
  const call = callText(draft, planner, { fn: target, extents: findExtents(target), values: new Map(), contract });
  if (!draft.hasInput && draft.choices.length + draft.guessedNumbers.length === 0) {
    throw new Obstacle(`No argument of ${target.name} can carry the fuzzer's input.`);
  }

  const free = freeFor(draft, planner, target.returns, target);
  if (free) {
    const result = freshName(draft, "result");
    draft.statements.push(`${declare(target.returns, result)} = ${call};`);
    draft.cleanup.push(`if (${result}) ${free}(${result});`);
  } else {
    draft.statements.push(`${call};`);
  }
  for (const { text, explains } of contract.conditions) {
    draft.guesses.push({
      explains,
      text: `The input may break what the comments ask: "${text}"`,
    });
  }
  return draft;
}

function freeFor(draft: Draft, planner: Planner, type: CType, maker: CFunction): string | undefined {
  if (hasRepair(planner, "keep-results") || maker !== planner.target) return undefined;
  const free = findFree(type, maker, planner.api, planner.allocates);
  if (free) draft.calls.push(free);
  return free;
}

function absent(draft: Draft, fn: CFunction, parameter: Variable): string {
  draft.guesses.push({ explains: "setup", text: `The harness passes NULL for ${parameter.name} of ${fn.name}.` });
  return "NULL";
}

function callText(draft: Draft, planner: Planner, call: Call): string {
  // A buffer with a length is the likeliest carrier of outside data, so it gets the bulk of the input.
  const isSideInput = ({ buffer }: Extent) =>
    Number(/\b(?:dict\w*|key|salt|nonce|iv|name|prefix)\b/.test(words(buffer.name)));
  for (const extent of call.extents.toSorted((a, b) => isSideInput(a) - isSideInput(b)))
    passExtent(draft, call, extent);
  const isObject = ({ type }: Variable) => Number(pointee(type)?.kind === "record");
  for (const parameter of call.fn.parameters.toSorted((a, b) => isObject(a) - isObject(b))) {
    if (!call.values.has(parameter)) call.values.set(parameter, argument(draft, planner, call, parameter));
  }
  draft.calls.push(call.fn.name);
  return `${call.fn.name}(${call.fn.parameters.map((parameter) => call.values.get(parameter)).join(", ")})`;
}

function argument(draft: Draft, planner: Planner, call: Call, parameter: Variable): string {
  const { fn } = call;
  const { type } = parameter;
  const { declarations } = planner.api;
  switch (type.kind) {
    case "integer":
    case "enum":
    case "float":
      if (/^(?:\w+ )?(?:fd|fildes)$/.test(words(parameter.name)))
        return `fileno(${openFile(draft, planner, call, parameter)})`;
      if (fn !== planner.target) return plainNumber(draft, fn, parameter, declarations);
      return legalValue(draft, fn, parameter, declarations) ?? guessedNumber(draft, fn, parameter);
    case "record":
      return structValue(draft, planner, fn, parameter, type);
    case "pointer":
      return isFile(type)
        ? openFile(draft, planner, call, parameter)
        : pointerArgument(draft, planner, call, parameter, type.to);
    default:
      throw new Obstacle(`The rules cannot make a ${type.spelling} for ${parameter.name} of ${fn.name}.`);
  }
}

function openFile(draft: Draft, planner: Planner, { fn }: Call, parameter: Variable): string {
  const name = freshName(draft, parameter.type.kind === "pointer" ? parameter.name : "file");
  const isOutput = soundsLikeOutput(parameter) || /\b(?:write|print|dump|save|log)/.test(words(fn.name));
  const opened = isOutput ? '"/dev/null", "wb"' : `faultline_file("${name}", ${takeInput(draft, name)}), "rb"`;
  draft.statements.push(`FILE *${name} = fopen(${opened});`);
  returnUnless(draft, name);
  if (!hasRepair(planner, "keep-buffers")) draft.cleanup.push(`fclose(${name});`);
  return name;
}

function pointerArgument(draft: Draft, planner: Planner, call: Call, parameter: Variable, target: CType): string {
  const { fn } = call;
  const isUserData = fn.parameters.some(({ type }) => pointee(type)?.kind === "function") && !target.isConst;
  switch (target.kind) {
    case "function":
      return (
        (!takesData(fn) && readerCallback(draft, parameter.name, target)) ||
        emptyCallback(draft, parameter.name, target)
      );
    case "record":
      return objectArgument(draft, planner, fn, parameter, target);
    case "pointer":
      return pointerToPointer(draft, planner, call, parameter, target);
    case "void":
      if (isUserData) return USER_DATA.test(words(parameter.name)) ? "NULL" : absent(draft, fn, parameter);
      if (!target.isConst && !soundsLikeOutput(parameter)) {
        throw new Obstacle(`Nothing shows what ${parameter.name} of ${fn.name}, a void pointer, must point to.`);
      }
      return lonePointer(draft, call, parameter, target);
    case "integer":
    case "enum":
    case "float": {
      const isOneNumber = !isByte(target) && !target.isConst && !parameter.arrayLength && !isUsedAsArray(fn, parameter);
      if (!isOneNumber || hasRepair(planner, "roomy-results")) return lonePointer(draft, call, parameter, target);
      const name = freshName(draft, parameter.name);
      draft.statements.push(`${declare(target, name)} = 0;`);
      return `&${name}`;
    }
    default:
      throw new Obstacle(`The rules cannot make a ${parameter.type.spelling} for ${parameter.name} of ${fn.name}.`);
  }
}

/** Either a cursor into a string, which the callee moves on, or a place for it to store a pointer. */
function pointerToPointer(draft: Draft, planner: Planner, call: Call, parameter: Variable, inner: CType): string {
  const { fn } = call;
  const element = pointee(inner);
  const name = freshName(draft, parameter.name);
  if (/\bargv\b/.test(words(name)))
    throw new Obstacle(`${fn.name} takes a list of strings, which the rules cannot make.`);
  if (element && isCharacter(element) && !takesData(fn) && !draft.hasInput && !soundsLikeOutput(parameter)) {
    draft.statements.push(`${declare(inner, name)} = faultline_string(${takeInput(draft, name)});`);
    draft.guesses.push({
      explains: "memory",
      text: `${parameter.name} of ${fn.name} was taken for a cursor into a C string.`,
    });
    return `&${name}`;
  }
  draft.statements.push(`${declare(inner, name)} = NULL;`);
  draft.guesses.push({
    explains: "null",
    text: `${parameter.name} of ${fn.name} was taken for a result, and points to NULL.`,
  });
  const free = freeFor(draft, planner, inner, fn);
  if (free) draft.cleanup.push(`if (${name}) ${free}(${name});`);
  return `&${name}`;
}
