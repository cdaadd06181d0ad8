import { symbolsOf } from "./compile";
import { reachableCode } from "./coverage";
import type { Fuzzer } from "./libfuzzer";

/** As `nm` marks writable variables, and names that another file or a library defines. */
const VARIABLE_OR_EXTERNAL = /^[bBdDsSCU]$/;
/** Parts of the C library that behave alike in every program and on every machine. */
const NEEDS_NO_SETUP =
  /^(?:str\w+|mem\w+|ato[fil]|[cm]alloc|realloc|free|is[a-z]+|to(?:low|upp)er|sscanf|v?(?:f|sn?)?printf|f?put[sc]|putchar|std(?:out|err)|__(?:ctype|assert|errno)\w*)$/;

/**
 * True if the function works from its arguments alone: nothing that it can reach uses a global variable, a file or
 * another library. No set-up call can then be missing.
 */
export async function isSelfContained({ project, executable }: Fuzzer, name: string): Promise<boolean> {
  const code = reachableCode(project, executable, name);
  const functions = new Set(code.filter(({ kind }) => kind === "function").map((definition) => definition.name));
  const used = new Set(code.flatMap(({ uses }) => uses));
  const symbols = await symbolsOf(project, [executable.harness, ...executable.units]);
  const outside = symbols
    .filter(({ type }) => VARIABLE_OR_EXTERNAL.test(type))
    .filter((symbol) => !functions.has(symbol.name) && !(symbol.type === "U" && NEEDS_NO_SETUP.test(symbol.name)));
  // A function's static variable is named `function.variable`.
  return symbols.length > 0 && !outside.some((symbol) => used.has(symbol.name.split(".")[1] ?? symbol.name));
}
