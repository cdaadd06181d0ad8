import type { CFunction } from "../../../../src/fuzz/languages/c/declarations";
import { splitList } from "../../../../src/fuzz/languages/c/outline";
import { parseType } from "../../../../src/fuzz/languages/c/types";

const TYPEDEFS = new Map([
  ["size_t", "unsigned long"],
  ["uint8_t", "unsigned char"],
]);

/** A function with these parameters, for testing rules without a compiler. */
export function functionWith(parameters: string, body = ""): CFunction {
  return {
    name: "f",
    returns: parseType("int", TYPEDEFS),
    parameters: splitList(parameters).map((declaration) => {
      const [, type = "", name = ""] = /^(.*?)(\w+)$/.exec(declaration) ?? [];
      return { name, type: parseType(type, TYPEDEFS) };
    }),
    variadic: false,
    isStatic: false,
    places: [],
    body,
  };
}
