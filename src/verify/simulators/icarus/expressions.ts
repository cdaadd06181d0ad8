import type { Expression } from "../../design/netlist";

export const UNKNOWN: Expression = { op: "other", operands: [] };

/**
 * The expression for one of Icarus's operations, which go by the same names as gates and as instructions.
 * Like the netlist itself, it keeps only what tells clocks, resets and data apart.
 */
export function operation(name: string, operands: Expression[]): Expression {
  const [first = UNKNOWN, second] = operands;
  const variables = operands.filter(({ op }) => op !== "constant");
  const constantsAreZero = operands.every((each) => each.op !== "constant" || each.zero);
  const [variable] = variables;
  if (/^(buf[zt]?|pad|extend|cast2|or\/r|delay)$/.test(name)) return first;
  if (/^(concat|repeat|replicate)/.test(name)) {
    if (!variable) return { op: "constant", zero: constantsAreZero };
    if (variables.length === 1 && constantsAreZero) return variable;
  }
  if (name === "and" || name === "or") return { op: name, operands };
  if (name === "nor/r" || (/^(inv|not)$/.test(name) && isBit(first))) return { op: "not", operands: [first] };
  if (/^(eq?|ne)$/.test(name) && second && variable && variables.length === 1) {
    const isNegated = (name === "ne") !== constantsAreZero;
    if (constantsAreZero || isBit(variable)) return isNegated ? { op: "not", operands: [variable] } : variable;
  }
  return { op: /^(addi?|subi?|sum|xor|mod)$/.test(name) ? "arithmetic" : "other", operands };
}

function isBit(expression: Expression): boolean {
  if (expression.op === "signal") return expression.signal.width === 1;
  if (expression.op === "and" || expression.op === "or") return expression.operands.every(isBit);
  return expression.op === "not";
}

/** `condition ? whenTrue : whenFalse`, which `arms` takes apart again. */
export function choice(condition: Expression, whenTrue: Expression, whenFalse: Expression): Expression {
  const expression: Expression = { op: "other", operands: [condition, whenTrue, whenFalse] };
  choices.add(expression);
  return expression;
}

const choices = new WeakSet<Expression>();

/** Each value that an expression may choose, with the conditions for it. */
export function arms(value: Expression, guards: Expression[]): { value: Expression; guards: Expression[] }[] {
  if (value.op !== "other" || !choices.has(value)) return [{ value, guards }];
  const [condition = UNKNOWN, whenTrue = UNKNOWN, whenFalse = UNKNOWN] = value.operands;
  return [
    ...arms(whenTrue, [...guards, condition]),
    ...arms(whenFalse, [...guards, { op: "not", operands: [condition] }]),
  ];
}
