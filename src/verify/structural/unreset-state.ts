import { isTaken, possibleDrivers, type Truth, truthWhileHeld } from "../design/constant-values";
import type { Reset } from "../design/design";
import {
  combinationalCone,
  cone,
  type Driver,
  type Expression,
  isRegister,
  type Netlist,
  type Signal,
  signalsIn,
} from "../design/netlist";

/**
 * What an unreset signal seems to be for.
 * - `counter`: each value is worked out from the last, so only a reset could ever make it known.
 * - `control`: a flag, a state or a count that can also be loaded.
 * - `data`: a memory or a register that takes its value from elsewhere, often left unreset on purpose.
 * - `undriven`: nothing assigns it.
 */
export type Culprit = { signal: Signal; kind: "counter" | "control" | "data" | "undriven" };

/** How deep to follow `count_d`-style signals to the values that a register can take. */
const NEXT_STATE_DEPTH = 3;

/** Finds the state behind an output that the resets leave as it was at power-up. */
export class UnresetState {
  private readonly inReset: Truth;

  constructor(netlist: Netlist, resets: Reset[]) {
    const held = new Map<Signal, boolean>();
    for (const { port, active } of resets) {
      const signal = netlist.ports.get(port);
      if (signal) held.set(signal, active === "high");
    }
    this.inReset = truthWhileHeld(held);
  }

  /** The unreset signals that reach `output` with no other one between, nearest first. */
  nearest(output: Signal): Culprit[] {
    return cone([output], (signal) => !this.classify(signal)).flatMap((signal) => this.classify(signal) ?? []);
  }

  /** Every unreset counter that can affect `output`. */
  counters(output: Signal): Culprit[] {
    const culprits = cone([output]).flatMap((signal) => this.classify(signal) ?? []);
    return culprits.filter(({ kind }) => kind === "counter");
  }

  private classify(signal: Signal): Culprit | undefined {
    if (signal.initialised || signal.generated || signal.direction === "input" || signal.direction === "inout")
      return undefined;
    if (signal.drivers.length === 0) return { signal, kind: "undriven" };
    if (!isRegister(signal)) return undefined;
    if (this.settlesInReset(signal)) return undefined;
    return { signal, kind: this.purposeOf(signal) };
  }

  /** True if it is reset, or overwritten in every cycle as a pipeline register is. */
  private settlesInReset(signal: Signal): boolean {
    const drivers = possibleDrivers(signal, this.inReset);
    const isKnown = ({ value }: Driver) =>
      this.inReset(value) !== undefined ||
      !cone(signalsIn([value]), (each) => !isRegister(each)).includes(signal) ||
      this.nextValues(value, [], NEXT_STATE_DEPTH, this.inReset).every((next) => next.value.op === "constant");
    const writesEverything = ({ indexes }: Driver) => !signal.memory || !signalsIn(indexes).some(isSteered);
    return drivers.some((driver) => isTaken(driver, this.inReset) && isKnown(driver) && writesEverything(driver));
  }

  private purposeOf(signal: Signal): Culprit["kind"] {
    if (signal.memory) return "data";
    const readsItself = (expressions: Expression[]) => combinationalCone(signalsIn(expressions)).includes(signal);
    const changes = signal.drivers
      .flatMap(({ value, guards }) => this.nextValues(value, guards, NEXT_STATE_DEPTH))
      .filter(({ value }) => value.op !== "signal" || value.signal !== signal);
    const steps = changes.filter(({ value }) => isStepOf(signal, value));
    const canBeLoaded = changes.some((change) => !steps.includes(change) && !readsItself(change.guards));
    const isWrittenWhole = signal.drivers.every(({ indexes }) => indexes.length === 0);
    if (steps.length > 0 && !canBeLoaded && isWrittenWhole) return "counter";

    const onlyConstants = changes.every(({ value }) => value.op === "constant");
    const countsByConstant = steps.some(({ value }) => signalsIn([value]).length === 1);
    // A one-bit register that reset freezes but does not set was most likely left out by mistake.
    const isForgottenFlag = signal.width === 1 && possibleDrivers(signal, this.inReset).length === 0;
    return onlyConstants || countsByConstant || isForgottenFlag ? "control" : "data";
  }

  private nextValues(value: Expression, guards: Expression[], depth: number, truth?: Truth): NextValue[] {
    if (value.op !== "signal" || depth === 0 || isRegister(value.signal)) return [{ value, guards }];
    const drivers = truth ? possibleDrivers(value.signal, truth) : value.signal.drivers;
    if (drivers.length === 0) return [{ value, guards }];
    return drivers.flatMap((each) => this.nextValues(each.value, [...guards, ...each.guards], depth - 1, truth));
  }
}

type NextValue = { value: Expression; guards: Expression[] };

/** An index that depends on the outside world, unlike the variable of a loop. */
function isSteered(index: Signal): boolean {
  return cone([index]).some((signal) => signal.direction === "input");
}

/** Whether `value` is the register plus, minus or exclusive-or something, or its inverse. */
function isStepOf(register: Signal, value: Expression): boolean {
  if (value.op !== "arithmetic" && value.op !== "not") return false;
  return value.operands.some((operand) =>
    operand.op === "signal" ? operand.signal === register : isStepOf(register, operand),
  );
}
