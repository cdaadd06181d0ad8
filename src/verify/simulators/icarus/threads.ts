import type { SourceLine } from "../../design/design";
import { type Edge, type Expression, type Signal, signalsIn } from "../../design/netlist";
import { arms, choice, operation, UNKNOWN } from "./expressions";
import type { Nets } from "./nets";
import { labelsIn, nameIn, type Program, type Statement } from "./program";

/** What the procedural code holds besides assignments, which go straight to their signals. */
export type Procedures = {
  checks: (SourceLine & { reads: Signal[] })[];
  memoryFiles: (SourceLine & { name: string })[];
};

/** A condition that holds for the instructions up to a label. */
type Guard = { condition: Expression; until: string };

const END_OF_CASE = "case";
const BINARY = /^(add|sub|mul|div|mod|pow|n?and|n?or|xn?or|concat|part)$/;
const WITH_CONSTANT = /^(addi|subi|muli|concati)$/;
const UNARY = /^(inv|pad|parti|shiftl|shiftr|replicate|cast2)$/;

/** Reads every always block, initial block, task and function of a program. */
export function readThreads(program: Program, nets: Nets): Procedures {
  const found: Procedures = { checks: [], memoryFiles: [] };
  const threads: Statement[][] = [];
  for (const statement of program.statements) {
    if (/^(T_\d+|TD_.*)$/.test(statement.label)) threads.push([statement]);
    else if (!statement.opcode.startsWith(".")) threads.at(-1)?.push(statement);
  }
  for (const thread of threads) new ThreadReader(program, nets, found).read(thread);
  return found;
}

/** Runs a thread's stack code once from top to bottom, on expressions in place of values. */
class ThreadReader {
  private stack: Expression[] = [];
  private indexes: Expression[] = [];
  private guards: Guard[] = [];
  private edges: Edge[] = [];
  private readonly flags = new Map<string, Expression>();
  /** The condition that jumps to each label, until the label shows whether that was a `?:`. */
  private readonly jumps = new Map<string, Expression>();
  private choices: Expression[] = [];
  /** What was handed to the function that is about to be called. */
  private readonly arguments: Expression[] = [];
  private place: SourceLine = { file: "", line: 0 };
  private runsOnce = false;
  private isSubroutine = false;

  constructor(
    private readonly program: Program,
    private readonly nets: Nets,
    private readonly found: Procedures,
  ) {}

  read(thread: Statement[]): void {
    const start = thread[0]?.label ?? "";
    this.isSubroutine = start.startsWith("TD_");
    this.runsOnce =
      !this.isSubroutine && !thread.some(({ opcode, operands }) => opcode === "%jmp" && operands === start);
    thread.forEach((statement, index) => {
      if (statement.label) this.arrive(statement.label, thread[index - 1]);
      if (statement.opcode === "%wait") this.wait(statement.operands, thread);
      else if (statement.opcode) this.execute(statement, thread[index - 1]);
    });
  }

  private arrive(label: string, previous: Statement | undefined): void {
    const ended = this.guards.findLast(({ until }) => until === label);
    this.guards = this.guards.filter(({ until }) => until !== label);
    const target = previous?.operands.split(",")[0] ?? "";
    // What comes before an `else` jumps over it; the end of a loop jumps back.
    if (ended && previous?.opcode === "%jmp" && target !== label && !this.jumps.has(target)) {
      this.guards.push({ condition: { op: "not", operands: [ended.condition] }, until: target });
    }
    const condition = this.jumps.get(label);
    if (condition && previous?.opcode === "%jmp/1") this.choices.push(condition);
    this.jumps.set(label, UNKNOWN);
  }

  /** An edge whose signal the block also reads is an asynchronous reset; any other is a clock. */
  private wait(event: string, thread: Statement[]): void {
    const edges = this.edgesOf(event.trim());
    const loads = thread.filter(({ opcode }) => opcode.startsWith("%load"));
    const read = signalsIn(loads.flatMap(({ operands }) => this.readAll(operands)));
    this.edges = edges.map((edge) => ({
      ...edge,
      role: edges.length > 1 && read.includes(edge.signal) ? "reset" : "clock",
    }));
  }

  private edgesOf(event: string): Omit<Edge, "role">[] {
    const { opcode, operands = "" } = this.program.byLabel.get(event) ?? {};
    if (opcode === ".event/or") return labelsIn(operands).flatMap((each) => this.edgesOf(each));
    if (!/^(pos|neg)edge/.test(operands)) return [];
    return signalsIn(this.readAll(operands)).map((signal) => ({ signal, rising: operands.startsWith("pos") }));
  }

  private execute({ opcode, operands }: Statement, previous: Statement | undefined): void {
    const [name = "", variant = ""] = opcode.slice(1).split("/");
    const words = operands.split(/[\s,]+/);
    const [first = "", second = ""] = words;
    const constant: Expression = { op: "constant", zero: first === "0" && second === "0" };
    const push = (value: Expression) => this.stack.push(value);

    if (name === "file_line") this.begin(this.program.placeOf(first, second), operands);
    else if (name === "pushi") push(constant);
    else if (name === "load") push(this.load(first, variant));
    else if (name === "dup") this.duplicate();
    else if (name === "pop") this.discard(previous);
    else if (name === "ix" && variant !== "load")
      this.indexes.push(variant === "getv" ? this.nets.read(second) : this.pop());
    else if (name === "store" || name === "assign") this.store(first, opcode, second);
    else if (name === "callf" || name === "vpi_func") push({ op: "other", operands: this.argumentsOf(operands) });
    else if (name === "vpi_call") this.call(operands);
    else if (name === "blend") push(this.blend());
    else if (name === "jmp") this.jump(variant, first, second);
    else if (name === "cmp" || name === "cmpi") this.compare(variant, name === "cmp" ? this.pop() : constant);
    else if (name.startsWith("flag_")) this.flag(name, variant, first, second);
    else if (variant === "r") push(operation(`${name}/r`, [this.pop()]));
    else if (BINARY.test(name)) push(operation(name, [this.pop(), this.pop()].reverse()));
    else if (WITH_CONSTANT.test(name)) push(operation(name, [this.pop(), constant]));
    else if (UNARY.test(name))
      push(operation(name, [this.pop(), ...(/^shift/.test(name) ? this.indexes.splice(-1) : [])]));
    else if (name === "split") push(this.stack.at(-1) ?? UNKNOWN);
  }

  private begin(place: SourceLine, description: string): void {
    this.place = place;
    this.stack = [];
    this.indexes = [];
    this.choices = [];
    if (/"Case/.test(description)) this.guards.push({ condition: UNKNOWN, until: END_OF_CASE });
  }

  private pop(): Expression {
    return this.stack.pop() ?? UNKNOWN;
  }

  private load(label: string, variant: string): Expression {
    const value = this.nets.read(label);
    return variant.endsWith("4a") ? { op: "other", operands: [value, ...this.indexes.splice(-1)] } : value;
  }

  /** A case statement compares a copy of its subject with each item. */
  private duplicate(): void {
    const subject = this.stack.at(-1) ?? UNKNOWN;
    this.stack.push(subject);
    const guard = this.guards.at(-1);
    if (guard?.condition === UNKNOWN) guard.condition = { op: "other", operands: [subject] };
  }

  private discard(previous: Statement | undefined): void {
    const index = this.guards.findLastIndex(({ until }) => until === END_OF_CASE);
    if (previous?.label && index >= 0) this.guards.splice(index);
    this.pop();
  }

  private compare(variant: string, right: Expression): void {
    const operands = [this.pop(), right];
    this.flags.set("4", operation(variant === "ne" ? "ne" : "eq", operands));
    for (const flag of ["5", "6"]) this.flags.set(flag, { op: "other", operands });
    // In `case (1'b1)` it is the items that vary.
    const guard = this.guards.at(-1);
    if (guard?.until === END_OF_CASE && this.stack.length > 0 && /^[uxz]$/.test(variant) && right.op !== "constant") {
      guard.condition = { op: "other", operands: [guard.condition, right] };
    }
  }

  private flag(name: string, variant: string, first: string, second: string): void {
    const [own = UNKNOWN, other = UNKNOWN] = [this.flags.get(first), this.flags.get(second)];
    if (name === "flag_get") this.stack.push(own);
    else if (name === "flag_set") this.flags.set(first, variant === "imm" ? UNKNOWN : this.pop());
    else if (name === "flag_inv") this.flags.set(first, { op: "not", operands: [own] });
    else if (name === "flag_or") this.flags.set(first, { op: "or", operands: [own, other] });
    else if (name === "flag_mov") this.flags.set(first, other);
  }

  private jump(variant: string, label: string, flag: string): void {
    const condition = this.flags.get(flag) ?? UNKNOWN;
    if (variant === "0xz") this.guards.push({ condition, until: label });
    else if (variant === "0") this.jumps.set(label, condition);
  }

  private blend(): Expression {
    const whenFalse = this.pop();
    return choice(this.choices.pop() ?? UNKNOWN, this.pop(), whenFalse);
  }

  private store(label: string, opcode: string, offset: string): void {
    const whole = this.pop();
    const signal = this.nets.signals.get(label);
    if (!signal) return;
    if (this.runsOnce) signal.initialised = true;
    // A function's variables take the values of all its callers, so they are left out and its arguments stand in.
    const isArgument = this.program.byLabel.get(label)?.scope.kind.endsWith("function");
    if (isArgument) signal.generated = true;
    if (isArgument && !this.isSubroutine) this.arguments.push(whole);
    if (this.runsOnce || isArgument) return;

    const isPart = /\/off|\/a\/|vec4a/.test(opcode) || (opcode === "%store/vec4" && offset !== "0");
    const indexes: Expression[] = isPart ? [{ op: "other", operands: this.indexes.splice(0) }] : [];
    for (const arm of arms(whole, this.conditions())) {
      signal.drivers.push({ ...this.place, ...arm, indexes, edges: this.edges });
    }
  }

  /** A system function says in braces how many values it takes from the stack. */
  private argumentsOf(operands: string): Expression[] {
    const stacked = Array.from({ length: Number(/\{(\d+)/.exec(operands)?.[1] ?? 0) }, () => this.pop());
    return [...this.arguments.splice(0), ...stacked, ...this.readAll(operands)];
  }

  private call(operands: string): void {
    const task = nameIn(operands);
    const rest = operands.slice(operands.indexOf(",") + 1).trim();
    const [file, line] = operands.split(" ");
    const place = this.program.placeOf(file, line);
    if (/^\$(error|fatal)$/.test(task) && !this.runsOnce) {
      this.found.checks.push({ ...place, reads: signalsIn(this.conditions()) });
    } else if (task.startsWith("$readmem")) {
      const parameter =
        this.program.byLabel
          .get(labelsIn(rest)[0] ?? "")
          ?.operands.split(", ")
          .at(-1) ?? "";
      const name = nameIn(rest.startsWith('"') ? rest : parameter);
      if (name) this.found.memoryFiles.push({ ...place, name });
      for (const signal of signalsIn(this.readAll(rest))) signal.initialised = true;
    }
  }

  private conditions(): Expression[] {
    return this.guards.map(({ condition }) => condition);
  }

  private readAll(operands: string): Expression[] {
    const labels = labelsIn(operands).filter((label) => !label.startsWith("S_"));
    return labels.map((label) => this.nets.read(label));
  }
}
