import type { Harness } from "../language";
import type { CFunction } from "./declarations";
import { maskCode, outline } from "./outline";
import { pointee } from "./types";

/** A struct that is zeroed, allocated or filled in by hand. */
const MAKES_A_STRUCT = /\b(?:memset|[cm]alloc)\s*\(|faultline_output\s*\(\s*sizeof|=\s*\{\s*[0.}]|->\s*\w+\s*=[^=]/;

/**
 * The same harness, except that it gives up on an input instead of passing the function a null pointer. A null
 * dereference that survives this came from the library's own objects. Undefined if the harness makes structs itself.
 */
export function withNullGuard(harness: Harness, fn: CFunction): Harness | undefined {
  const code = maskCode(harness.source);
  const bodies = outline(harness.source).filter(({ kind }) => kind === "function");
  const calls = [...code.matchAll(new RegExp(String.raw`\b${fn.name}(?=\s*\()`, "g"))].filter(({ index }) =>
    bodies.some(({ open, close }) => open < index && index < close),
  );
  const fillsOwnFields = /\w\s*\.\s*(?!size\b|data\b)\w+\s*=[^=]/.test(code);
  if (calls.length === 0 || fn.variadic || fillsOwnFields || MAKES_A_STRUCT.test(code)) return undefined;

  const names = fn.parameters.map((_, index) => `faultline_${index}`);
  const checked = fn.parameters.map(({ type }, index) =>
    // User data is only handed back, and may be null.
    type.kind === "pointer" && pointee(type)?.kind !== "void"
      ? `(${names[index]}) ?: (faultline_exit(0), (void *)0)`
      : names[index],
  );
  const source = calls.reduceRight(
    (text, { index }) => `${text.slice(0, index)}FAULTLINE_GUARDED${text.slice(index + fn.name.length)}`,
    harness.source,
  );
  const guard = `void faultline_exit(int);\n#define FAULTLINE_GUARDED(${names.join(", ")}) ${fn.name}(${checked.join(", ")})\n`;
  return { ...harness, source: guard + source };
}
