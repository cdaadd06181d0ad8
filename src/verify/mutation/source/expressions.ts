import type { Code, Span } from "./code";

export type Expression = Span &
  (
    | { kind: "binary"; operator: number; left: Expression; right: Expression }
    | { kind: "unary"; operand: Expression }
    | { kind: "ternary"; condition: Expression; branches: Expression[] }
    | { kind: "group"; inner: Expression }
    | { kind: "literal" }
    /** A name, select, call or concatenation, with the expressions in it that need not be constant. Or unreadable. */
    | { kind: "other"; parts: Expression[] }
  );

/** IEEE 1800-2017 table 11-2, loosest first. */
const LEVELS = [
  "||",
  "&&",
  "|",
  "^ ~^ ^~",
  "&",
  "== != === !== ==? !=?",
  "< <= > >= inside",
  "<< >> <<< >>>",
  "+ -",
  "* / %",
  "**",
];
const PRECEDENCE = new Map(LEVELS.flatMap((level, index) => level.split(" ").map((op) => [op, index + 1] as const)));
const UNARY = new Set(["+", "-", "!", "~", "&", "|", "^", "~&", "~|", "~^", "^~"]);

/** 0 for anything but a binary operator. */
export function precedenceOf(operator: string): number {
  return PRECEDENCE.get(operator) ?? 0;
}

/** Reads a whole span as one expression. What it cannot read comes back as `other`, with no parts. */
export function parseExpression(code: Code, span: Span): Expression {
  const parsed = ternary(code, span.from, span.to);
  return parsed?.to === span.to ? parsed : { ...span, kind: "other", parts: [] };
}

function ternary(code: Code, from: number, limit: number): Expression | undefined {
  const condition = binary(code, from, limit, 1);
  if (!condition || condition.to >= limit || code.text(condition.to) !== "?") return condition;
  const then = ternary(code, condition.to + 1, limit);
  const otherwise = then && code.text(then.to) === ":" ? ternary(code, then.to + 1, limit) : undefined;
  return then && otherwise && { kind: "ternary", from, to: otherwise.to, condition, branches: [then, otherwise] };
}

function binary(code: Code, from: number, limit: number, loosest: number): Expression | undefined {
  let left = unary(code, from, limit);
  while (left && left.to < limit && precedenceOf(code.text(left.to)) >= loosest) {
    const operator: number = left.to;
    const right = binary(code, operator + 1, limit, precedenceOf(code.text(operator)) + 1);
    left = right && { kind: "binary", from, to: right.to, operator, left, right };
  }
  return left;
}

function unary(code: Code, from: number, limit: number): Expression | undefined {
  if (from >= limit) return undefined;
  if (!UNARY.has(code.text(from))) return primary(code, from, limit);
  const operand = unary(code, from + 1, limit);
  return operand && { kind: "unary", from, to: operand.to, operand };
}

function primary(code: Code, from: number, limit: number): Expression | undefined {
  const { kind, text } = code.token(from);
  const isPattern = text === "'" && code.text(from + 1) === "{";
  if (kind === "loose-macro" || (kind === "symbol" && text !== "(" && text !== "{" && !isPattern)) return undefined;

  const parts = text === "{" ? concatenated(code, from) : [];
  const first = code.after(isPattern ? from + 1 : from);
  let to = first;
  while (to < limit) {
    const next = code.text(to);
    if (next === "[") parts.push(selectedBy(code, to));
    else if (next === "(") parts.push(...code.split(code.inside(to)).map((each) => parseExpression(code, each)));
    else if (next === "." || next === "::") to += 1;
    else if (!next.startsWith("'") && next !== "{") break;
    else if (next === "{" && code.text(to - 1) !== "'") break;
    to = code.after(to);
  }
  if (to === first && text === "(") return { kind: "group", from, to, inner: parseExpression(code, code.inside(from)) };
  return to === first && kind === "number" ? { kind: "literal", from, to } : { kind: "other", from, to, parts };
}

/** The count of a replication and the size of a stream's slices are constant, so only what they hold is read. */
function concatenated(code: Code, brace: number): Expression[] {
  const { from, to } = code.inside(brace);
  const nested = code.find(["{", ","], from + (code.text(from) === "{" ? 0 : 1), to);
  const isReplication = nested > from && code.text(nested) === "{" && code.token(nested - 1).text !== ":";
  const followsOperand = /^[\w`)]/.test(code.text(nested - 1)) || ["<<", ">>"].includes(code.text(from));
  if (isReplication && followsOperand && code.after(nested) === to) return concatenated(code, nested);
  return code.split({ from, to }).map((part) => parseExpression(code, part));
}

/** An index, or the base of `[base +: width]`. The bounds of `[a:b]` must be constant, and come back unread. */
function selectedBy(code: Code, bracket: number): Expression {
  const { from, to } = code.inside(bracket);
  return parseExpression(code, { from, to: code.find(["+:", "-:"], from, to) });
}
