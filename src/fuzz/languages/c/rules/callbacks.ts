import { type Draft, freshName, takeInput } from "../draft";
import { words } from "../roles";
import { type CType, declare, fullSpelling, isByte, pointee } from "../types";

type FunctionType = Extract<CType, { kind: "function" }>;

function declareParameter(type: CType, name: string): string {
  return type.reference ? `${fullSpelling(type)}${name}` : declare(type, name);
}

function define(draft: Draft, wanted: string, type: FunctionType, statement?: string): string {
  const name = freshName(draft, `fuzz_${wanted}`);
  const parameters = type.parameters.map((parameter, index) => declareParameter(parameter, `argument${index + 1}`));
  const list = [...parameters, ...(type.variadic ? ["..."] : [])].join(", ") || "void";
  draft.callbacks.push(`static ${declare(type.returns, name)}(${list}) ${statement ? `{\n  ${statement}\n}` : "{}"}`);
  return name;
}

/** A callback that must not return. The driver takes `exit` for the end of this input. */
export function leavingCallback(draft: Draft, wanted: string, type: FunctionType): string {
  return define(draft, wanted, type, "exit(1);");
}

/** A callback that does nothing and returns zero, unless its name says that it ends the program. */
export function emptyCallback(draft: Draft, wanted: string, type: FunctionType): string {
  const { returns } = type;
  if (returns.kind === "void" && /\b(?:panic|die|abort|error exit)\b/.test(words(wanted)))
    return leavingCallback(draft, wanted, type);
  const mayBeGift = (parameter: CType) => pointee(parameter)?.kind === "record" && !pointee(parameter)?.isConst;
  if (type.parameters.slice(1).some(mayBeGift))
    draft.unreleased.push(`The harness's ${wanted} callback frees nothing that it is given.`);
  if (returns.kind === "void") return define(draft, wanted, type);
  if (returns.kind === "pointer" || type.parameters.some((parameter) => pointee(parameter)?.kind === "pointer")) {
    draft.guesses.push({ explains: "null", text: `The harness's ${wanted} callback gives back nothing.` });
  }
  const zero = returns.kind === "record" ? `(${returns.spelling}){0}` : "0";
  return define(draft, wanted, type, `return ${draft.dialect === "c" ? zero : "{}"};`);
}

/** A callback in the shape of `read` that serves the input. Undefined for one of another shape, or if the input is taken. */
export function readerCallback(draft: Draft, wanted: string, type: FunctionType): string | undefined {
  const counts = type.parameters.filter(({ kind }) => kind === "integer");
  const count = type.parameters.findIndex(({ kind }) => kind === "integer");
  const before = type.parameters[count - 1];
  const target = before && pointee(before);
  const isReader =
    type.returns.kind === "integer" && counts.length === 1 && target && isByte(target) && !target.isConst;
  if (!isReader || draft.hasInput) return undefined;

  const unread = freshName(draft, "fuzz_unread");
  draft.callbacks.push(`static faultline_input ${unread};`);
  draft.statements.push(`${unread} = ${takeInput(draft, wanted)};`);
  draft.guesses.push({
    explains: "setup",
    text: `The harness took ${wanted} for a callback that returns the bytes it read.`,
  });
  return define(draft, wanted, type, `return faultline_read(&${unread}, argument${count}, argument${count + 1});`);
}
