import type { Variable } from "../declarations";
import { type CType, isWritable, objectType } from "../types";

export type Standard = Extract<CType, { kind: "standard" }>;

const STRING = /^(?:w|u8|u16|u32)?string$/;
const VIEW = /^(?:(?:w|u8|u16|u32)?string_view|span)$/;
const SEQUENCE = /^(?:vector|deque|list|(?:unordered_)?(?:multi)?set)$/;

function isNumber(type: CType | undefined): boolean {
  return type?.kind === "integer" || type?.kind === "float";
}

/** How an object of a standard class can hold the fuzzer's bytes. Undefined if it cannot. */
export function carrierKind({ name, of: [element] }: Standard) {
  if (STRING.test(name) || (SEQUENCE.test(name) && isNumber(element) && !/bool/.test(element?.spelling ?? "")))
    return "sequence";
  if (VIEW.test(name) && (name !== "span" || isNumber(element))) return "view";
  if (SEQUENCE.test(name) && element?.kind === "standard" && element.name === "string") return "lines";
  if (name === "array" && isNumber(element)) return "array";
  if (/^(?:i|io)?(?:string)?stream$|^(?:string|stream)buf$/.test(name)) return "stream";
  if (/^i?fstream$/.test(name)) return "file";
  if (name.endsWith("filesystem::path")) return "path";
  return /^(?:string|vector)::(?:const_)?iterator$/.test(name) ? "iterator" : undefined;
}

/** True for a string, container or stream that the callee only reads. */
export function isStandardInput({ type }: Variable): boolean {
  const object = objectType(type);
  if (object.kind !== "standard" || !carrierKind(object)) return false;
  if (object.name === "span") return object.of[0]?.isConst ?? false;
  return /^i(?:string|f)?stream$|iterator$/.test(object.name) || !isWritable(type);
}
