import { posix } from "node:path";
import type { Sources } from "../../design/design";

export type Token = {
  /** A `macro` stands for one operand. A `loose-macro`, such as `1 + 2`, may bind with its neighbours. */
  kind: "name" | "number" | "string" | "macro" | "loose-macro" | "symbol";
  text: string;
  start: number;
  end: number;
};

/** The part of a file that this configuration compiles. Macros are not expanded, so offsets are the user's own. */
export type ActiveFile = { file: string; text: string; tokens: Token[] };

const LEXEME = new RegExp(
  [
    String.raw`(?<comment>//.*|/\*[\s\S]*?(?:\*/|$)|\(\*(?!\s*\))[\s\S]*?\*\))`,
    String.raw`(?<string>"(?:\\[\s\S]|[^"\\\n])*")`,
    String.raw`(?<define>\x60define[ \t]+(?:\\[ \t]*\n|.)*)`,
    String.raw`(?<directive>\x60(?:(?:ifn?def|elsif|undef)\s+\w+|(?:else|endif|resetall|(?:end)?celldefine)\b|include\s*"[^"\n]*"|(?:timescale|default_nettype|pragma|line)\b[^\n]*))`,
    String.raw`(?<macro>\x60\w+)`,
    String.raw`(?<number>(?:\d[\d_]*\s*)?'s?[bodh]\s*[\da-f_xz?]+|'[01xz]|\d[\d_]*(?:\.\d+)?(?:e[-+]?\d+|[munpf]?s\b)?)`,
    String.raw`(?<name>[a-z_$][\w$]*|\\\S+)`,
    String.raw`(?<symbol><<<=?|>>>=?|[=!]=[=?]|<<=?|>>=?|\*\*|&&|\|\||\+\+|--|::|[-+]:|~[&|^]|\^~|[-+*/%&|^<>=!]=|\S)`,
  ].join("|"),
  "gi",
);
const PREDEFINED = ["VERILATOR", "verilator", "verilator3", "SYSTEMVERILOG"];
const SYNTHESIS_SWITCH = /\b(?:synthesis|synopsys|pragma)\s+translate_(on|off)\b/;
const ONE_OPERAND = /^-?(?:[\w'`$.]+|"[^"]*"|\(.*\)|\{.*\})$/s;
const DELAY_OR_NOTHING = /^(?:#\s*(?:[\w.`]+|\([^()]*\)))?$/;

type Macro = { takesArguments: boolean; body: string };

/** Follows `define, `ifdef and `include through the files in the order in which they are compiled. */
export function activeFiles(sources: Sources, texts: ReadonlyMap<string, string>): ActiveFile[] {
  const given = [...PREDEFINED.map((name) => [name, "1"] as const), ...Object.entries(sources.defines)];
  const macros = new Map<string, Macro>(given.map(([name, body]) => [name, { takesArguments: false, body }]));
  const found = new Map<string, ActiveFile>();

  function read(file: string | undefined): void {
    if (file === undefined || found.has(file)) return;
    const active: ActiveFile = { file, text: texts.get(file) ?? "", tokens: [] };
    found.set(file, active);
    active.tokens = tokenise(active.text, macros, (written) => {
      const candidates = [posix.dirname(file), ...sources.includeDirs, "."].map((dir) => posix.join(dir, written));
      read(candidates.find((candidate) => texts.has(candidate)));
    });
  }
  sources.files.forEach(read);
  return [...found.values()];
}

function tokenise(text: string, macros: Map<string, Macro>, include: (written: string) => void): Token[] {
  const tokens: Token[] = [];
  const branches: Branch[] = [];
  let simulationOnly = false;
  const lexemes = new RegExp(LEXEME);
  for (let match = lexemes.exec(text); match; match = lexemes.exec(text)) {
    const [lexeme] = match;
    const kind = Object.keys(match.groups ?? {}).find((group) => match.groups?.[group] !== undefined);
    const [, word = "", operand = ""] = kind === "directive" ? (/^`(\w+)\s*"?([^"]*)/.exec(lexeme) ?? []) : [];
    if (followBranch(branches, word, macros.has(operand)) || branches.some(({ on }) => !on)) continue;

    if (kind === "comment") {
      const state = SYNTHESIS_SWITCH.exec(lexeme)?.[1];
      if (state) simulationOnly = state === "off";
    } else if (kind === "define") {
      const [, name = "", parameters, body = ""] = /^`define\s+(\w+)(\([^)]*\))?(.*)$/s.exec(lexeme) ?? [];
      macros.set(name, { takesArguments: parameters !== undefined, body: body.replace(/\/\/.*|\/\*.*?\*\//g, "") });
    } else if (kind === "directive") {
      if (word === "undef") macros.delete(operand);
      if (word === "include") include(operand);
    } else if (!simulationOnly) {
      const macro = kind === "macro" ? macros.get(lexeme.slice(1)) : undefined;
      if (macro?.takesArguments) skipArguments(lexemes, text);
      // Or `q <= `DELAY a + b` could not be read as an expression.
      if (macro && DELAY_OR_NOTHING.test(macro.body.trim())) continue;
      const isLoose = macro !== undefined && !ONE_OPERAND.test(macro.body.trim());
      const [start, end] = [match.index, lexemes.lastIndex];
      tokens.push({
        kind: isLoose ? "loose-macro" : (kind as Token["kind"]),
        text: text.slice(start, end),
        start,
        end,
      });
    }
  }
  return tokens;
}

/** One open `ifdef: whether its current branch is compiled, and whether any has been. */
type Branch = { on: boolean; taken: boolean };

/** Returns whether the directive was a conditional one. */
function followBranch(branches: Branch[], directive: string, defined: boolean): boolean {
  if (!/^(ifn?def|elsif|else|endif)$/.test(directive)) return false;
  const taken = directive.startsWith("if") ? false : (branches.pop()?.taken ?? false);
  const on = !taken && (directive === "else" || defined !== (directive === "ifndef"));
  if (directive !== "endif") branches.push({ on, taken: taken || on });
  return true;
}

function skipArguments(lexemes: RegExp, text: string): void {
  let depth = 0;
  do {
    const lexeme = lexemes.exec(text)?.[0];
    if (lexeme === undefined) {
      lexemes.lastIndex = text.length;
      return;
    }
    depth += Number(lexeme === "(") - Number(lexeme === ")");
  } while (depth > 0);
}
