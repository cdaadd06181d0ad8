import type { CodeSymbol } from "../code/outline";

/** A function or a module. Lines count from 1. */
export interface LikelyTarget {
  name: string;
  line: number;
  nameLine: number;
  endLine: number;
  /** Whether it is worth offering to someone who did not ask. */
  isLikely: boolean;
}

const HEAD_LINES = 20;
const TEST_FILE = /(^|\/)(tests?|__tests__)\/|(^|\/)(test_|tb_|conftest\.)[^/]*$|[._](test|spec|tb)\.\w+$/i;
const NO_TARGET = /^(main|constructor|LLVMFuzzer\w+|operator\b.*|[~#].*)$/;
const NO_INPUT = /^\s*(void|(self|cls)\s*,?)?\s*$/;
const BYTES = /\b(char|void|\w*int8_t|u8|byte)\b[^,]*[*[]|\b(string|string_view|span|vector)\b/i;

/** What stands between the brackets after a function's name, as far as the first that closes. */
function parameters(lines: readonly string[], { name, nameLine, nameColumn }: CodeSymbol): string {
  const head = lines.slice(nameLine - 1, nameLine + HEAD_LINES).join("\n");
  const rest = head.slice(nameColumn - 1 + name.length);
  const [, bare, bracketed] = /^\s*[=:]\s*(?:async\s+)?([\w$]+)\s*=>|\(([^)]*)/.exec(rest) ?? [];
  return bare ?? bracketed ?? "";
}

/** One that takes input and that other files can call. A `static` one counts if it takes bytes or text. */
function invitesFuzzing(file: string, lines: readonly string[], symbol: CodeSymbol): boolean {
  const { name, fileLocal } = symbol;
  if (NO_TARGET.test(name) || (name.startsWith("_") && file.endsWith(".py"))) return false;
  const list = parameters(lines, symbol);
  return !NO_INPUT.test(list) && (!fileLocal || BYTES.test(list));
}

/** Judges by names and parameter lists alone, since it runs as the user types. `file` is relative to the workspace. */
export function likelyTargets(file: string, text: string, symbols: readonly CodeSymbol[]): LikelyTarget[] {
  const lines = text.split("\n");
  const isTestFile = TEST_FILE.test(file);
  let outerEnd = 0;
  return symbols.flatMap((symbol) => {
    const { kind, qualifiedName: name, line, nameLine, endLine } = symbol;
    // Nothing outside a function can call one that is defined inside it.
    if (!["function", "method", "module"].includes(kind) || endLine <= outerEnd) return [];
    outerEnd = endLine;
    const isOffered =
      kind === "module"
        ? /\bmodule\b/.test(lines.slice(line - 1, nameLine).join("\n"))
        : invitesFuzzing(file, lines, symbol);
    return { name, line, nameLine, endLine, isLikely: isOffered && !isTestFile };
  });
}
