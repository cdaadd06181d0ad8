import type { Code, Span } from "./code";
import { isConstant } from "./constants";
import { type Expression, parseExpression, precedenceOf } from "./expressions";
import type { Site } from "./statements";

/** Replaces the characters from `start` up to `end`. */
export type Edit = { start: number; end: number; text: string };

/**
 * One change to a span. A `value` keeps the span's width and signedness, a `truth` stands where only
 * true or false matters, and a `statement` is left out. The first edit says where the change is.
 */
export type Change = { form: "statement" | "truth" | "value"; span: Span; edits: Edit[] };

/** Each pair has the same rules for width and sign. */
const BINARY_SWAPS: Record<string, string> = {
  ...{ "+": "-", "-": "+", "*": "+", "/": "*", "%": "/" },
  ...{ "&": "|", "|": "&", "^": "|", "~^": "^", "^~": "^", "&&": "||", "||": "&&" },
  ...{ "==": "!=", "!=": "==", "===": "!==", "!==": "===", "==?": "!=?", "!=?": "==?" },
  ...{ "<": "<=", "<=": "<", ">": ">=", ">=": ">" },
  ...{ "<<": ">>", ">>": "<<", "<<<": ">>", ">>>": ">>" },
};
const UNARY_SWAPS: Record<string, string> = {
  ...{ "~": "", "-": "", "&": "|", "|": "&", "^": "~^" },
  ...{ "~&": "~|", "~|": "~&", "~^": "^", "^~": "^" },
};
const GATES = ["&", "|", "&&", "||"];
const UNKNOWN_BITS = /'s?[bodh]?.*[xz?]/i;

/** Every change that is made at one site. */
export function changesAt(code: Code, site: Site, constants: ReadonlySet<string>): Change[] {
  const changes: Change[] = [];
  const constant = (span: Span) => isConstant(code, span, constants);
  const replace = ({ from, to }: Span, text: string): Edit => ({
    start: code.token(from).start,
    end: code.token(to - 1).end,
    text,
  });
  const replaceToken = (index: number, text: string) => replace({ from: index, to: index + 1 }, text);
  const wrap = (span: Span, opening: string): Edit[] => {
    const { start, end } = replace(span, "");
    return [
      { start, end: start, text: opening },
      { start: end, end, text: ")" },
    ];
  };
  const force = (span: Span, value: 0 | 1) => {
    if (!constant(span)) changes.push({ form: "truth", span, edits: [replace(span, `1'b${value}`)] });
  };

  function condition(node: Expression): void {
    force(node, 0);
    force(node, 1);
    visit(node.kind === "unary" && code.text(node.from) === "!" ? node.operand : node, true);
  }

  function literal(node: Expression): void {
    const text = node.kind === "literal" ? neighbourOf(code.text(node.from)) : undefined;
    if (text) changes.push({ form: "value", span: node, edits: [replace(node, text)] });
  }

  /** `outer` is the precedence of the operator that this is an operand of. */
  function visit(node: Expression, isTruth = false, outer = 0): void {
    if (constant(node)) return;
    if (node.kind === "group") visit(node.inner, isTruth);
    else if (node.kind === "other") for (const part of node.parts) visit(part);
    else if (node.kind === "unary") unary(node, isTruth);
    else if (node.kind === "binary") binary(node, outer);
    else if (node.kind === "ternary") {
      condition(node.condition);
      for (const branch of node.branches) literal(branch);
      for (const branch of node.branches) visit(branch);
    }
  }

  function unary(node: Extract<Expression, { kind: "unary" }>, isTruth: boolean): void {
    const operator = code.text(node.from);
    const swap = UNARY_SWAPS[operator];
    if (operator === "!" && isTruth) changes.push({ form: "truth", span: node, edits: [replaceToken(node.from, "")] });
    else if (operator === "!") changes.push({ form: "value", span: node, edits: wrap(node, "!(") });
    else if (swap !== undefined) changes.push({ form: "value", span: node, edits: [replaceToken(node.from, swap)] });
    visit(node.operand, operator === "!");
  }

  function binary(node: Extract<Expression, { kind: "binary" }>, outer: number): void {
    const operator = code.text(node.operator);
    const operands = [node.left, node.right];
    const isLogical = operator === "&&" || operator === "||";
    const swap = BINARY_SWAPS[operator];
    // `FEATURE && x` is configuration. Left as it is, it lets the compiler see what is switched off.
    const isSwitch = GATES.includes(operator) && operands.some((each) => each.kind !== "literal" && constant(each));
    if (swap && !isSwitch) {
      const level = precedenceOf(swap);
      const bindsLooser = (each: Expression) =>
        each.kind === "binary" && precedenceOf(code.text(each.operator)) <= level;
      const regrouped = [...operands.filter(bindsLooser), ...(level <= outer ? [node] : [])];
      const brackets = level === precedenceOf(operator) ? [] : regrouped.flatMap((each) => wrap(each, "("));
      changes.push({ form: "value", span: node, edits: [replaceToken(node.operator, swap), ...brackets] });
    }
    for (const operand of operands) {
      const isSameChain = operand.kind === "binary" && code.text(operand.operator) === operator;
      if (isLogical && !isSameChain) force(operand, operator === "&&" ? 1 : 0);
      if (!isLogical) literal(operand);
      visit(operand, isLogical, precedenceOf(operator));
    }
    if (isSwitch) switched = true;
  }

  let switched = false;
  const value = parseExpression(code, site.value);
  const tokens = code.tokensIn(site.value);
  const hasUnknownBits = tokens.some(({ kind, text }) => kind === "number" && UNKNOWN_BITS.test(text));
  if (site.kind === "condition") condition(value);
  else visit(value);
  if (site.kind === "condition" || site.kind === "operand") return changes;

  // Tie-offs, values that do not matter, and the constants of a defensive `default` say nothing of behaviour.
  if (constant(value) && (site.kind === "continuous" || hasUnknownBits || site.guard === "default")) return changes;
  literal(value);
  if (site.kind === "nonblocking" && code.words(site.target) !== code.words(value)) {
    changes.push({ form: "statement", span: site.whole, edits: [replace(site.whole, ";")] });
  }
  const isInvertible = !hasUnknownBits && !switched && !/' \{|\{ (<<|>>)|"/.test(code.words(value));
  // Without an assignment, combinational logic would be a latch, so its value is inverted instead.
  if (changes.length === 0 && site.kind !== "nonblocking" && isInvertible) {
    changes.push({ form: "value", span: value, edits: wrap(value, "~(") });
  }
  return changes;
}

/** The same literal with its lowest bit flipped. Undefined for a real number, or one with unknown bits. */
function neighbourOf(literal: string): string | undefined {
  const [, head, last] = /^((?:[\d_\s]*'s?[bodh]\s*[\da-f_]*?|'|[\d_]*?))([\da-f])_*$/i.exec(literal) ?? [];
  return last && `${head}${(Number.parseInt(last, 16) ^ 1).toString(16)}`;
}
