import type { SourceLine } from "../../design/design";
import { type Assertion, type Edge, type Expression, type Netlist, type Signal, signalsIn } from "../../design/netlist";
import { indexesOf, shapeOf } from "./data-types";
import { child, children, constantValue, descendants, type Node, type Tree, text } from "./tree";

/** One instance of a module or interface, with the interfaces that it can name. */
type Instance = { prefix: string; variables: Set<Node>; signals: Map<Node, Signal>; buses: Map<string, Instance> };

/** What surrounds a statement. */
type Context = {
  instance: Instance;
  block: "initial" | "latch" | "other";
  edges: Edge[];
  guards: Expression[];
  /** What a `$stop` here would be the failure of. */
  check: Assertion["kind"];
};

const TRANSPARENT = new Set(["EXTEND", "EXTENDS", "REDOR", "SAMPLED", "CCAST"]);
const ARITHMETIC = new Set(["ADD", "SUB", "XOR", "MODDIV", "MODDIVS"]);
const SELECTS = new Set(["SEL", "ARRAYSEL", "SLICESEL", "STRUCTSEL"]);

/** Flattens Verilator's elaborated tree into signals and the assignments that drive them. */
export function readNetlist(tree: Tree): Netlist {
  return new NetlistReader(tree).read();
}

class NetlistReader {
  private readonly netlist: Netlist = { signals: [], ports: new Map(), assertions: [] };
  private readonly variablesByModule = new Map<Node, Set<Node>>();
  private readonly openTasks = new Set<Node>();
  /** Variables of packages, and of interfaces that cannot be told apart by instance. */
  private readonly shared: Instance = { prefix: "", variables: new Set(), signals: new Map(), buses: new Map() };

  constructor(private readonly tree: Tree) {}

  read(): Netlist {
    const top = this.instantiate(this.tree.top, "", new Map());
    for (const variable of children(this.tree.top, "stmtsp")) {
      const direction = portDirection(variable);
      if (!direction) continue;
      const signal = this.signal(variable, top);
      signal.direction = direction;
      this.netlist.ports.set(signal.name, signal);
    }
    return this.netlist;
  }

  private instantiate(module: Node, prefix: string, buses: Instance["buses"]): Instance {
    const variables =
      this.variablesByModule.get(module) ?? new Set(descendants(module).filter((node) => node.type === "VAR"));
    this.variablesByModule.set(module, variables);
    const instance: Instance = { prefix, variables, signals: new Map(), buses };
    const context: Context = { instance, block: "other", edges: [], guards: [], check: "assert" };
    // An interface may be used above the line that instantiates it.
    const isBus = (node: Node) => node.type === "CELL" && this.tree.target(node, "modp")?.type === "IFACE";
    const items = children(module, "stmtsp");
    this.visitAll([...items.filter(isBus), ...items.filter((node) => !isBus(node))], context);
    return instance;
  }

  /** The instance that a reference such as `bus.valid` reaches into. */
  private scopeOf(reference: Node, instance: Instance): Instance {
    return instance.buses.get(text(reference, "dotted").replace(/__BRA__(\d+)__KET__/, "[$1]")) ?? instance;
  }

  private signal(variable: Node, from: Instance): Signal {
    const instance = from.variables.has(variable) ? from : this.shared;
    let signal = instance.signals.get(variable);
    if (!signal) {
      const shape = shapeOf(this.tree, variable);
      signal = {
        ...this.tree.placeOf(variable),
        name: instance.prefix + text(variable, "name"),
        width: shape?.width ?? 0,
        memory: (shape?.dimensions.length ?? 0) > 0,
        latch: false,
        generated: isTemporary(variable),
        initialised: variable.isParam === true,
        drivers: [],
      };
      instance.signals.set(variable, signal);
      this.netlist.signals.push(signal);
    }
    return signal;
  }

  private visitAll(nodes: Node[], context: Context): void {
    for (const node of nodes) this.visit(node, context);
  }

  private visit(node: Node, context: Context): void {
    if (node.type.startsWith("ASSIGN")) {
      this.assignment(node, child(node, "rhsp"), context);
    } else if (node.type.startsWith("INITIAL")) {
      this.visitAll(children(node), { ...context, block: "initial" });
    } else if (node.type === "ALWAYS") {
      const block = node.keyword === "always_latch" ? "latch" : "other";
      const edges = this.edges(node, context.instance);
      this.visitAll(children(node, "stmtsp"), { ...context, block, edges });
    } else if (node.type === "IF") {
      this.branch(node, context);
    } else if (node.type === "CASE") {
      this.caseStatement(node, context);
    } else if (node.type === "CELL") {
      this.cell(node, context);
    } else if (node.type === "STOP" && context.block !== "initial") {
      const reads = signalsIn(context.guards);
      this.netlist.assertions.push({ ...this.tree.placeOf(node), kind: context.check, reads });
    } else if (node.type === "TASKREF" || node.type === "READMEM") {
      this.call(node, context);
    } else if (node.type !== "TASK" && node.type !== "FUNC") {
      this.visitAll(children(node), context);
    }
  }

  /** An edge whose signal the block also tests is an asynchronous reset; any other is a clock. */
  private edges(always: Node, instance: Instance): Edge[] {
    const items = children(child(always, "sentreep"), "sensesp").filter(
      (item) => item.edgeType === "POS" || item.edgeType === "NEG",
    );
    const statements = items.length > 1 ? children(always, "stmtsp") : [];
    const read = signalsIn(statements.map((node) => this.expression(node, instance)));
    return items.flatMap((item) =>
      signalsIn([this.expression(child(item, "sensp"), instance)]).map((signal) => ({
        signal,
        rising: item.edgeType === "POS",
        role: read.includes(signal) ? ("reset" as const) : ("clock" as const),
      })),
    );
  }

  private branch(node: Node, context: Context): void {
    const check = checkSwitchedBy(node) ?? context.check;
    const condition = this.expression(child(node, "condp"), context.instance);
    this.visitAll(children(node, "thensp"), { ...guarded(context, condition), check });
    this.visitAll(children(node, "elsesp"), { ...guarded(context, not(condition)), check });
  }

  private caseStatement(node: Node, context: Context): void {
    for (const item of children(node, "itemsp")) {
      const compared = [...children(node, "exprp"), ...children(item, "condsp")];
      const operands = compared.map((each) => this.expression(each, context.instance));
      this.visitAll(children(item, "stmtsp"), guarded(context, { op: "other", operands }));
    }
    for (const [field, value] of Object.entries(node)) {
      if (field !== "itemsp" && Array.isArray(value)) this.visitAll(value, context);
    }
  }

  private cell(node: Node, context: Context): void {
    const module = this.tree.target(node, "modp");
    if (!module) return;
    const name = text(node, "name");
    for (const each of module.type === "IFACE" ? this.elementsOf(name, node) : [name]) {
      const inner = this.instantiate(module, `${context.instance.prefix}${each}.`, this.busesInto(node, context));
      if (module.type === "IFACE") context.instance.buses.set(each, inner);
      this.connect(node, inner, context);
    }
  }

  /** `bus`, or for an array `bus[0]`, `bus[1]` and so on. */
  private elementsOf(name: string, declaration: Node | undefined): string[] {
    return (declaration && indexesOf(this.tree, declaration))?.map((index) => `${name}[${index}]`) ?? [name];
  }

  /** The interfaces that a cell is given, by the names that they have inside it. */
  private busesInto(cell: Node, { instance }: Context): Instance["buses"] {
    const buses: Instance["buses"] = new Map();
    for (const pin of children(cell, "pinsp")) {
      const [port, given] = [this.tree.target(pin, "modVarp"), child(pin, "exprp")];
      if (port?.varType !== "IFACEREF" || !given) continue;
      const outside = this.elementsOf(text(given, "name"), given);
      this.elementsOf(text(port, "name"), port).forEach((inside, position) => {
        const bus = instance.buses.get(outside[position] ?? "");
        if (bus) buses.set(inside, bus);
      });
    }
    return buses;
  }

  private connect(node: Node, inner: Instance, context: Context): void {
    for (const pin of children(node, "pinsp")) {
      const variable = this.tree.target(pin, "modVarp");
      const outside = child(pin, "exprp");
      if (!variable || !outside || variable.varType === "IFACEREF") continue;
      const signal = this.signal(variable, inner);
      if (variable.direction === "INPUT") {
        const value = this.expression(outside, context.instance);
        signal.drivers.push({ ...this.tree.placeOf(pin), value, guards: [], indexes: [], edges: [] });
      } else {
        this.drive(outside, { op: "signal", signal }, context, this.tree.placeOf(pin));
      }
    }
  }

  private call(node: Node, context: Context): void {
    const value = this.expression(node, context.instance);
    for (const each of descendants(node)) {
      if (each.access === "WR" || each.access === "RW") this.drive(each, value, context, this.tree.placeOf(node));
    }
    const task = this.tree.target(node, "taskp");
    if (!task || this.openTasks.has(task)) return;
    this.openTasks.add(task);
    this.visitAll(children(task, "stmtsp"), context);
    this.openTasks.delete(task);
  }

  /** Each arm of a conditional becomes an assignment of its own, as if written with `if`. */
  private assignment(node: Node, source: Node | undefined, context: Context): void {
    const value = this.withoutResizing(source);
    if (value?.type === "COND") {
      const condition = this.expression(child(value, "condp"), context.instance);
      this.assignment(node, child(value, "thenp"), guarded(context, condition));
      this.assignment(node, child(value, "elsep"), guarded(context, not(condition)));
      return;
    }
    const target = child(node, "lhsp");
    if (!target || !value) return;
    // Verilator merges `if (a) q <= x; else q <= y;` into one assignment, so an arm's line is its value's.
    const [statement, arm] = [this.tree.placeOf(target), this.tree.placeOf(value)];
    const isLaterArm = source !== child(node, "rhsp") && arm.file === statement.file && arm.line > statement.line;
    this.drive(target, this.expression(value, context.instance), context, isLaterArm ? arm : statement);
  }

  /** Looks through the truncations that Verilator adds, which have no range of their own. */
  private withoutResizing(node: Node | undefined): Node | undefined {
    const isTruncation = node?.type === "SEL" && !node.declRange && constantValue(child(node, "lsbp")) === 0n;
    if (isTruncation) return this.withoutResizing(child(node, "fromp"));
    return node && TRANSPARENT.has(node.type) ? this.withoutResizing(children(node)[0]) : node;
  }

  private drive(target: Node, value: Expression, context: Context, place: SourceLine, indexes: Expression[] = []) {
    const variable = this.tree.target(target, "varp");
    if (variable) {
      const signal = this.signal(variable, this.scopeOf(target, context.instance));
      const { guards, edges, block } = context;
      if (block === "initial") signal.initialised = true;
      else signal.drivers.push({ ...place, value, guards, indexes, edges });
      if (block === "latch") signal.latch = true;
    } else if (SELECTS.has(target.type)) {
      const whole = child(target, "fromp");
      const picks = children(target).filter((node) => node !== whole);
      const operands = picks.map((node) => this.expression(node, context.instance));
      if (whole) this.drive(whole, value, context, place, [...indexes, { op: "other", operands }]);
    } else {
      for (const part of children(target)) this.drive(part, value, context, place, indexes);
    }
  }

  private expression(source: Node | undefined, instance: Instance): Expression {
    const node = this.withoutResizing(source);
    if (!node) return { op: "other", operands: [] };
    if (node.type === "CONST") return { op: "constant", zero: constantValue(node) === 0n };
    const variable = this.tree.target(node, "varp");
    if (variable?.isParam) return { op: "constant", zero: false };
    if (variable) return { op: "signal", signal: this.signal(variable, this.scopeOf(node, instance)) };

    const operands = children(node).map((each) => this.expression(each, instance));
    const [first, second] = operands;
    const isBit = shapeOf(this.tree, node)?.width === 1;
    if (node.type === "REPLICATE" && first) return first;
    if (node.type === "AND" || node.type === "LOGAND") return { op: "and", operands };
    if (node.type === "OR" || node.type === "LOGOR") return { op: "or", operands };
    if (node.type === "LOGNOT" || (node.type === "NOT" && isBit)) return { op: "not", operands };
    if (/^N?EQ(CASE)?$/.test(node.type) && first?.op === "constant" && second) {
      const comparesBit = second.op === "signal" && second.signal.width === 1;
      if (first.zero || comparesBit) {
        return node.type.startsWith("EQ") === first.zero ? not(second) : second;
      }
    }
    return { op: ARITHMETIC.has(node.type) ? "arithmetic" : "other", operands };
  }
}

export function isTemporary(variable: Node): boolean {
  return text(variable, "varType").endsWith("TEMP");
}

export function portDirection(node: Node): Signal["direction"] {
  if (node.type !== "VAR" && node.type !== "MODPORTVARREF") return undefined;
  const direction = text(node, "direction").toLowerCase();
  return direction === "input" || direction === "output" || direction === "inout" ? direction : undefined;
}

/** A check becomes an `if` on a run-time switch, whose last argument is its kind of directive. */
function checkSwitchedBy(branch: Node): Assertion["kind"] | undefined {
  const query = text(child(child(branch, "condp"), "nodesp"), "text");
  const directive = /assertCtlGet\(.*, (\d+)\)/.exec(query)?.[1];
  if (directive === undefined) return /assertOn\(\)/.test(query) ? "case" : undefined;
  return directive === "1" ? "assert" : directive === "4" ? "assume" : "case";
}

function not(operand: Expression): Expression {
  return { op: "not", operands: [operand] };
}

function guarded(context: Context, guard: Expression): Context {
  return { ...context, guards: [...context.guards, guard] };
}
