import type { Code, Span } from "./code";

/** A place where a design computes something. `whole` is its statement, or the condition or connection itself. */
export type Site = Context & { whole: Span; value: Span } & (
    | { kind: "condition" | "operand" | "continuous" | "blocking" }
    | { kind: "nonblocking"; target: Span }
  );

type Context = {
  /** The module or package. */
  unit: string;
  /** The nearest condition or case label, which tells a statement from its twin elsewhere. */
  guard: string;
  /** Where its `always` begins. */
  process?: number | undefined;
  /** The function or task that it lies in. */
  routine?: Span | undefined;
};

const NEVER_HARDWARE = ["class", "property", "sequence", "covergroup", "specify", "primitive", "checker", "program"];
const ASSERTIONS = ["assert", "assume", "cover", "restrict", "expect"];
const GATES = ["and", "nand", "or", "nor", "xor", "xnor", "not", "buf"];
const BLOCK_ENDS = ["end", "join", "join_any", "join_none", "endcase", "endfunction", "endtask", "endmodule"];
const BLOCKING = ["=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=", "<<<=", ">>>="];

/** Finds the assignments, conditions and connections of a file, outside assertions and initial blocks. */
export function findSites(code: Code): Site[] {
  const sites: Site[] = [];
  let context: Context = { unit: "", guard: "" };

  function item(at: number): number {
    const word = code.text(at);
    if (["module", "macromodule", "interface", "package"].includes(word) && code.text(at + 1) !== ".") {
      context = { unit: code.text(at + 1), guard: "" };
    } else if (/^always(_ff|_comb|_latch)?$/.test(word)) return statement(at + 1, { ...context, process: at });
    else if (word === "initial" || word === "final") return ignoring(() => statement(at + 1, context));
    else if (ASSERTIONS.includes(word)) return statement(at, context);
    else if (word === "function" || word === "task") return routine(at);
    else if (word === "assign" || word === "wire") return continuous(at);
    else if (GATES.includes(word)) gates(at);
    else if (["import", "export", "extern", "modport", "bind", "typedef"].includes(word)) return code.find([";"], at);
    else if (word === "#") return code.after(at + 1);
    else if (NEVER_HARDWARE.includes(word)) {
      const end = code.find([`end${word}`], at);
      if (end < code.length) return end;
    } else if (word === "." && ["(", ","].includes(code.text(at - 1)) && code.text(at + 2) === "(") {
      const to = code.after(at + 2);
      sites.push({ ...context, kind: "operand", whole: { from: at, to }, value: code.inside(at + 2) });
      return to;
    }
    return at + 1;
  }

  function ignoring(read: () => number): number {
    const count = sites.length;
    const end = read();
    sites.length = count;
    return end;
  }

  function routine(at: number): number {
    const to = code.find([`end${code.text(at)}`], at);
    const inside = { ...context, routine: { from: at, to } };
    for (let next = code.find([";"], at) + 1; next < to; ) next = Math.max(next + 1, statement(next, inside));
    return to;
  }

  /** In a port list `wire` has no semicolon of its own, so a bracket ends it too. */
  function continuous(at: number): number {
    const end = code.find([";", ")"], at);
    if (code.text(end) === ")") return at + 1;
    for (const whole of code.split({ from: at + 1, to: end })) {
      const from = code.find(["="], whole.from, whole.to) + 1;
      if (from < whole.to) sites.push({ ...context, kind: "continuous", whole, value: { from, to: whole.to } });
    }
    return end;
  }

  /** Each input of a gate primitive is a value like any other. A `not` or `buf` has one, after its outputs. */
  function gates(at: number): void {
    const end = code.find([";", ")"], at);
    // Within brackets, as in `@(a or b)`, the word is an operator.
    if (code.text(end) !== ";") return;
    for (const whole of code.split({ from: at + 1, to: end })) {
      let last = whole.from;
      while (code.after(last) < whole.to) last = code.after(last);
      const terminals = code.text(last) === "(" ? code.split(code.inside(last)) : [];
      for (const value of terminals.slice(/^(not|buf)$/.test(code.text(at)) ? -1 : 1)) {
        sites.push({ ...context, kind: "continuous", whole, value });
      }
    }
  }

  /** Reads one statement, and returns the index after it. */
  function statement(at: number, within: Context): number {
    const { kind, text: word } = code.token(at);
    if (at >= code.length || BLOCK_ENDS.includes(word)) return at;
    if (word === "begin" || word === "fork") return block(at, within);
    if (word === "if") return branch(at, within);
    if (/^case[xz]?$/.test(word)) return choice(at, within);
    if (["unique", "unique0", "priority", "forever"].includes(word)) return statement(at + 1, within);
    if (["for", "foreach", "while", "repeat", "wait", "@", "#"].includes(word)) {
      return statement(code.after(at + 1), within);
    }
    if (word === "do") return code.find([";"], statement(at + 1, within)) + 1;
    if (ASSERTIONS.includes(word)) {
      const action = code.after(code.find(["("], at));
      return ignoring(() => orElse(code.text(action) === "else" ? action : statement(action, within), within));
    }
    if (kind === "name" && code.text(at + 1) === ":") return statement(at + 2, within);
    if (kind.endsWith("macro") && !["[", ".", "<=", ";", ...BLOCKING].includes(code.text(at + 1))) return at + 1;

    const end = code.find([";", ...BLOCK_ENDS], at);
    if (code.text(end) !== ";") return end;
    simple({ from: at, to: end + 1 }, within);
    return end + 1;
  }

  function block(at: number, within: Context): number {
    const afterLabel = (index: number) => (code.text(index) === ":" ? index + 2 : index);
    let next = afterLabel(at + 1);
    while (next < code.length && !BLOCK_ENDS.includes(code.text(next))) next = statement(next, within);
    return afterLabel(next + 1);
  }

  function orElse(at: number, within: Context): number {
    return code.text(at) === "else" ? statement(at + 1, within) : at;
  }

  function branch(at: number, within: Context): number {
    const value = code.inside(at + 1);
    const guard = code.words(value);
    const count = sites.length;
    const end = orElse(statement(value.to + 1, { ...within, guard }), { ...within, guard: `else ${guard}` });
    // A condition that guards only messages is a check of the designer's, not behaviour.
    if (sites.length > count) sites.push({ ...within, kind: "condition", whole: value, value });
    return end;
  }

  function choice(at: number, within: Context): number {
    const value = code.inside(at + 1);
    sites.push({ ...within, kind: "operand", whole: value, value });
    let next = value.to + (code.text(value.to + 1) === "inside" ? 2 : 1);
    while (next < code.length && !BLOCK_ENDS.includes(code.text(next))) {
      const isBareDefault = code.text(next) === "default" && code.text(next + 1) !== ":";
      const colon = isBareDefault ? next : code.find([":", ...BLOCK_ENDS], next);
      if (BLOCK_ENDS.includes(code.text(colon))) return colon + 1;
      const guard = isBareDefault ? "default" : code.words({ from: next, to: colon });
      next = statement(colon + 1, { ...within, guard });
    }
    return next + 1;
  }

  /** An assignment or a return. A declaration has two names in a row, and so is neither. */
  function simple(whole: Span, within: Context): void {
    const to = whole.to - 1;
    if (code.text(whole.from) === "return") {
      if (whole.from + 1 < to) sites.push({ ...within, kind: "blocking", whole, value: { from: whole.from + 1, to } });
      return;
    }
    let operator = code.after(whole.from);
    while (["[", ".", "::"].includes(code.text(operator))) {
      operator = code.text(operator) === "[" ? code.after(operator) : operator + 2;
    }
    const from = code.text(operator + 1) === "#" ? code.after(operator + 2) : operator + 1;
    const site = { ...within, whole, value: { from, to } };
    const target = { from: whole.from, to: operator };
    if (code.text(operator) === "<=") sites.push({ ...site, kind: "nonblocking", target });
    else if (BLOCKING.includes(code.text(operator))) sites.push({ ...site, kind: "blocking" });
  }

  for (let at = 0; at < code.length; ) at = Math.max(at + 1, item(at));
  return sites.sort((a, b) => a.whole.from - b.whole.from);
}
