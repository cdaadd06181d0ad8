import type { SourceLine } from "./design";

/** An expression, reduced to what matters for telling clocks, resets and data apart. */
export type Expression =
  | { op: "constant"; zero: boolean }
  | { op: "signal"; signal: Signal }
  | { op: "not" | "and" | "or" | "arithmetic" | "other"; operands: Expression[] };

/** One assignment. */
export type Driver = SourceLine & {
  value: Expression;
  /** Conditions that must all hold for the assignment to happen. */
  guards: Expression[];
  /** What picks the bits or the element, when only part of the signal is written. */
  indexes: Expression[];
  /** The edges that trigger it. Empty for combinational logic. */
  edges: Edge[];
};

export type Edge = { signal: Signal; rising: boolean; role: "clock" | "reset" };

/** A variable or net in one instance. */
export type Signal = SourceLine & {
  /** The path from the top module, such as `u_fifo.count`. */
  name: string;
  width: number;
  memory: boolean;
  latch: boolean;
  /** Added by the compiler, as for `$past`. */
  generated: boolean;
  /** Has a value from its declaration, an initial block or a file. */
  initialised: boolean;
  /** Set on the ports of the top module only. */
  direction?: "input" | "output" | "inout";
  /** In source order, so a later one overrides an earlier one. */
  drivers: Driver[];
};

/** `case` is the check that `unique` or `priority` asks for. */
export type Assertion = SourceLine & { kind: "assert" | "assume" | "case"; reads: Signal[] };

/** The design with its hierarchy flattened. */
export type Netlist = { signals: Signal[]; ports: Map<string, Signal>; assertions: Assertion[] };

export function isRegister(signal: Signal): boolean {
  return signal.latch || signal.drivers.some((driver) => driver.edges.length > 0);
}

export function signalsIn(expressions: Expression[]): Signal[] {
  return expressions.flatMap((expression) => {
    if (expression.op === "constant") return [];
    return expression.op === "signal" ? [expression.signal] : signalsIn(expression.operands);
  });
}

const sourcesBySignal = new WeakMap<Signal, Signal[]>();

/** The signals that the assignments to `signal` read. */
export function sourcesOf(signal: Signal): Signal[] {
  let sources = sourcesBySignal.get(signal);
  if (!sources) {
    const read = signal.drivers.flatMap((each) => [each.value, ...each.guards, ...each.indexes]);
    sources = [...new Set(signalsIn(read))];
    sourcesBySignal.set(signal, sources);
  }
  return sources;
}

/** The given signals and all that can affect them, nearest first, looking only through `open` ones. */
export function cone(start: Signal[], open: (signal: Signal) => boolean = () => true): Signal[] {
  const seen = new Set(start);
  for (const signal of seen) {
    if (open(signal)) for (const source of sourcesOf(signal)) seen.add(source);
  }
  return [...seen];
}

/** The cone as far as the first registers, which it includes. */
export function combinationalCone(start: Signal[]): Signal[] {
  return cone(start, (signal) => !isRegister(signal));
}
