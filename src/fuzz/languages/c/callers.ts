import { isSameName, simpleName } from "./cpp/names";
import type { CFunction } from "./declarations";
import { outlineOf, sourcesMentioning } from "./definitions";
import { isSource } from "./dialect";
import { escapeRegExp, lineFinder, splitList } from "./outline";
import { isSideCode, type Project, sourceText } from "./project";

/** A function in the workspace that calls another, or takes its address. */
export interface Caller {
  file: string;
  line: number;
  function: string;
  /** The arguments as written. Empty where only the address is taken. */
  args: string[];
  /** The caller's body up to the call. */
  before: string;
}

/**
 * Finds the callers of a function defined in `file`, leaving out tests and examples.
 * In C++ a call of another function of the same name may be among them.
 */
export async function findCallers(project: Project, fn: CFunction, file: string): Promise<Caller[]> {
  const name = simpleName(fn.name);
  const files = fn.isStatic && isSource(file) ? [file] : await sourcesMentioning(project, [name]);
  const pattern = String.raw`${fn.member ? "\\b" : "(?<![\\w.]|->)"}${escapeRegExp(name)}(?!\w)(\s*\()${fn.member ? "" : "?"}`;
  const callers: Caller[] = [];
  for (const candidate of files.filter((found) => !isSideCode(project, found))) {
    const lineOf = lineFinder(await sourceText(project, candidate));
    const definitions = await outlineOf(project, candidate);
    // That file has a function of its own by this name.
    if (candidate !== file && definitions.some(({ qualified }) => qualified === name)) continue;
    for (const { qualified: caller, body, open, at } of definitions) {
      const isItself =
        isSameName(caller, fn.name) && (caller === name || fn.places.some(({ line }) => line === lineOf(at)));
      if (isItself || caller === "LLVMFuzzerTestOneInput") continue;
      for (const use of body.matchAll(new RegExp(pattern, "g"))) {
        const args = use[1] ? splitList(body.slice(use.index + use[0].length)) : [];
        callers.push({
          file: candidate,
          line: lineOf(open + use.index),
          function: caller,
          args,
          before: body.slice(0, use.index),
        });
      }
    }
  }
  return callers;
}

/** True if, before the call, the caller holds the argument against a constant or has another function vet it. */
export function checksArgument({ args, before }: Caller, position: number): boolean {
  const argument = args[position]?.replace(/^\(\s*[\w\s]+\)\s*(?=\w)/, "");
  if (!argument) return false;
  const name = String.raw`(?<![\w.])${escapeRegExp(argument)}(?!\w)`;
  const constant = String.raw`(?:0x[\da-fA-F]+|[1-9]\d*|[A-Z][A-Z\d_]+|sizeof)\b`;
  const compared = String.raw`${name}\s*(?:[<>]=?|[!=]=|%)\s*\(?${constant}|${constant}\)?\s*[<>]=?\s*${name}`;
  const vetted = String.raw`\bif\s*\(\s*!?\s*\w*(?:valid|check|verif|is_)\w*\s*\([^;{]*${name}`;
  return new RegExp(`${compared}|${vetted}`).test(before);
}
