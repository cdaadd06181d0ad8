import type { SourceLine } from "../../design/design";
import type { Expression, Signal } from "../../design/netlist";
import { arms, choice, operation, UNKNOWN } from "./expressions";
import { labelsIn, nameIn, type Program, rangesIn, type Scope, type Statement } from "./program";

/** The lines of each source file. */
export type SourceLines = Map<string, string[]>;

/** The signals of a program, with the continuous logic that drives them. */
export class Nets {
  readonly signals = new Map<string, Signal>();
  /** Connected nets share one source. The first of them stands for it, and the others copy that one. */
  private readonly owners = new Map<string, Signal>();
  private readonly expressions = new Map<string, Expression>();

  /** `isInput` picks the inputs of the top module. */
  constructor(
    private readonly program: Program,
    private readonly lines: SourceLines,
    isInput: (declaration: Statement) => boolean,
  ) {
    const named = program.statements.filter(isNamedSignal);
    for (const declaration of named) this.signals.set(declaration.label, this.declare(declaration));
    const inputs = new Set(named.filter(isInput).map(({ label }) => label));
    // The word of an array is a net of its own, whose first operand is the array.
    const nets = program.statements
      .filter(({ opcode }) => opcode.startsWith(".net"))
      .map(({ label, operands, scope }) => {
        const labels = labelsIn(operands);
        return { scope, label: labels.length > 1 ? (labels[0] ?? "") : label, source: labels.at(-1) ?? "" };
      })
      .sort((a, b) => Number(inputs.has(b.label)) - Number(inputs.has(a.label)));
    for (const { label, source } of nets) {
      const signal = this.signals.get(label);
      if (signal && !this.signals.has(source) && !this.owners.has(source)) this.owners.set(source, signal);
    }
    for (const { label, source, scope } of nets) {
      const signal = this.signals.get(label);
      if (signal && !inputs.has(label)) this.connect(signal, source, scope);
    }
  }

  /** The value of whatever has this label. */
  read(label: string): Expression {
    const signal = this.signals.get(label) ?? this.owners.get(label);
    return signal ? { op: "signal", signal } : this.compute(label);
  }

  private declare({ opcode, operands, scope }: Statement): Signal {
    const name = nameIn(operands);
    return {
      ...this.find(scope, name, /^/),
      name: pathOf(scope) + name,
      width: rangesIn(operands).at(-1) ?? 0,
      memory: opcode.startsWith(".array"),
      latch: false,
      generated: false,
      initialised: false,
      drivers: [],
    };
  }

  private connect(signal: Signal, source: string, scope: Scope): void {
    const isOwner = this.owners.get(source) === signal;
    const isFloating = source.startsWith("o");
    if (isOwner && isFloating) return;
    const place = this.find(scope, signal.name.slice(pathOf(scope).length), /^\s*(\[.*?\]\s*)*=(?!=)/);
    for (const arm of arms(isOwner ? this.compute(source) : this.read(source), [])) {
      signal.drivers.push({ ...place, ...arm, indexes: [], edges: [] });
    }
  }

  private compute(label: string): Expression {
    const known = this.expressions.get(label);
    if (known) return known;
    // A loop of gates ends here.
    this.expressions.set(label, UNKNOWN);
    const statement = this.program.byLabel.get(label);
    const expression = statement ? this.gate(statement) : UNKNOWN;
    this.expressions.set(label, expression);
    return expression;
  }

  private gate({ opcode, operands }: Statement): Expression {
    // A call lists the function's own arguments in brackets.
    const labels = labelsIn(operands.replace(/\(.*/, ""));
    const inputs = labels.map((label) => this.read(label));
    const [first, second, third] = inputs;
    if (!first) return { op: "constant", zero: /^[^<]*<0+>/.test(operands) };
    if (opcode.startsWith(".net")) return first;
    const name = opcode === ".functor" ? (/\w+/.exec(operands)?.[0] ?? "").toLowerCase() : opcode.slice(1);
    if (name.startsWith("mux") && second && third) return choice(third, second, first);
    const [family = "", variant = ""] = name.split("/");
    if (family === "reduce") return operation(`${variant}/r`, inputs);
    return operation(family === "arith" || family === "cmp" ? variant.replace(/\.s$/, "") : family, inputs);
  }

  /** Icarus gives no line for a net, so this takes the first in its scope where the name is followed by `after`. */
  private find(scope: Scope, name: string, after: RegExp): SourceLine {
    const lines = this.lines.get(scope.file) ?? [];
    for (let line = scope.line; line <= lines.length; line++) {
      const code = (lines[line - 1] ?? "").replace(/\/\/.*/, "");
      const words = code.includes(name) ? [...code.matchAll(/[\w$]+/g)] : [];
      if (words.some((word) => word[0] === name && after.test(code.slice(word.index + name.length)))) {
        return { file: scope.file, line };
      }
      if (line > scope.line && /\bendmodule\b/.test(code)) break;
    }
    return { file: scope.file, line: scope.line };
  }
}

/** A star marks a net that the compiler made up. */
export function isNamedSignal({ opcode, operands }: Statement): boolean {
  return /^\.(net|var|array)(?!\/port)/.test(opcode) && operands.startsWith('"');
}

function pathOf({ kind, name, parent }: Scope): string {
  if (!parent) return "";
  return pathOf(parent) + (kind === "module" ? `${name}.` : "");
}
