import { simpleName } from "./cpp/names";
import { outlineOf, sourcesMentioning } from "./definitions";
import { splitList } from "./outline";
import { byCloseness, type Project, sourceText } from "./project";

const MOST_FILES = 12;
const MOST_USAGES = 40;
const NEAREST_CALLS = 30;
const CALL = /(?:\b(\w+)\s*(?:\.|->)\s*)?\b(?!(?:if|for|while|switch|return|sizeof)\b)([A-Za-z_]\w*)\s*\(/g;
const OPPOSITES: Record<string, string> = { "==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">" };

/** One call, as it is written. */
export interface CallSite {
  name: string;
  args: string[];
  /** The variable that it works on: a method's object, or else its first argument. */
  subject: string | undefined;
  /** The comparison of its result under which the caller carries on. */
  goesOnIf: { operator: string; value: string } | undefined;
}

/** A call of the target, among the other calls of the same function body. */
export interface Usage {
  call: CallSite;
  before: CallSite[];
  after: CallSite[];
  isLooped: boolean;
}

function closingBracket(code: string, open: number): number {
  for (let [at, depth] = [open, 0]; at < code.length; at++) {
    if (code[at] === "(") depth++;
    if (code[at] === ")" && --depth === 0) return at;
  }
  return code.length;
}

/** Reads `while (call > 0)`, `if (!call) return`, and the same with the result assigned on the way. */
function testAround(before: string, after: string): CallSite["goesOnIf"] {
  const [, keyword, not] = /\b(while|if)\s*\(\s*(!?)[\s(]*(?:\w+\s*=\s*)?$/.exec(before) ?? [];
  const [, written, value = "0", rest = ""] =
    /^[\s)]*?(?:([!=<>]=|[<>])\s*(-?\w+)\s*)?\)(?![\s)]*[!=<>&|])([^}]*)/.exec(after) ?? [];
  if (!keyword || rest === "") return undefined;
  const operator = written ?? (not ? "==" : "!=");
  if (keyword === "while") return { operator, value };
  const givesUp = /^\s*(?:\{[^{]*?)?\b(?:break|return|goto|exit|abort)\b/.test(rest);
  return givesUp ? { operator: OPPOSITES[operator] ?? operator, value } : undefined;
}

function isInLoop(before: string): boolean {
  let open = before;
  for (let previous = ""; previous !== open; open = open.replace(/\{[^{}]*\}/g, ";")) previous = open;
  return /\b(?:while|for)\s*\((?:[^{};]*|[^{};]*;[^{};]*;[^{};]*)(?:\{|$)|\bdo\s*\{/.test(open);
}

/** The usages of `name` in one function. `code` is its body with literals blanked, and `written` the same with them. */
export function usagesIn(code: string, written: string, name: string): Usage[] {
  const matches = [...code.matchAll(CALL)];
  const sites = matches.map((match): CallSite => {
    const open = match.index + match[0].length - 1;
    const close = closingBracket(code, open);
    let from = open + 1;
    const args = splitList(code.slice(from, close)).map((masked) => {
      from = code.indexOf(masked, from) + masked.length;
      return masked.includes('"') || masked.includes("'") ? written.slice(from - masked.length, from) : masked;
    });
    return {
      name: match[2] ?? "",
      args,
      subject: match[1] ?? /^&?(\w+)$/.exec(args[0] ?? "")?.[1],
      goesOnIf: testAround(code.slice(Math.max(0, match.index - 60), match.index), code.slice(close + 1, close + 300)),
    };
  });
  return sites.flatMap((call, index) =>
    call.name === name
      ? {
          call,
          before: sites.slice(Math.max(0, index - NEAREST_CALLS), index),
          after: sites.slice(index + 1, index + NEAREST_CALLS),
          isLooped: isInLoop(code.slice(1, matches[index]?.index)),
        }
      : [],
  );
}

/** How the workspace calls a function. Tests and examples count, since they show how it is meant to be used. */
export async function findUsages(project: Project, qualified: string): Promise<Usage[]> {
  const name = simpleName(qualified);
  const usages: Usage[] = [];
  for (const file of byCloseness(project, project.file, await sourcesMentioning(project, [name])).slice(
    0,
    MOST_FILES,
  )) {
    const text = await sourceText(project, file);
    for (const definition of await outlineOf(project, file)) {
      if (definition.name === name || !definition.body.includes(name) || usages.length >= MOST_USAGES) continue;
      usages.push(...usagesIn(definition.body, text.slice(definition.open, definition.close), name));
    }
  }
  return usages.slice(0, MOST_USAGES);
}

/** How the project's own code, tests and examples call the target. */
export interface Habits {
  usages: Usage[];
  /** The macros and enumerators that a harness can name. */
  constants: ReadonlySet<string>;
}
