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
import { heldInReset } from "../design/overridden-resets";

/**
 * What an unreset signal seems to be for.
 * - `counter`: each value is worked out from the last, so only a reset could ever make it known.
 * - `machine`: a state that only its own value can lead out of, and that reset stops but does not set.
 * - `control`: a flag, a state or a count that can also be loaded.
 * - `data`: a memory or a register that takes its value from elsewhere, often left unreset on purpose.
 * - `undriven`: nothing assigns it.
 */
export type Culprit = { signal: Signal; kind: "counter" | "machine" | "control" | "data" | "undriven" };

/** How deep to follow `count_d`-style signals to the values that a register can take. */
const NEXT_STATE_DEPTH = 3;

/** Finds the state behind an output that the resets leave as it was at power-up. */
export class UnresetState {
  private readonly inReset: Truth;
  private readonly culprits = new Map<Signal, Culprit | undefined>();
  /** The instances that a reset is wired into. */
  private readonly resettable: Set<string>;

  constructor(netlist: Netlist, resets: Reset[]) {
    const held = heldInReset(netlist, resets);
    this.inReset = truthWhileHeld(held);
    const isForcedFlag = (signal: Signal) => signal.width === 1 && this.inReset({ op: "signal", signal }) !== undefined;
    const carriesReset = (signal: Signal) =>
      !isRegister(signal) && cone([signal], isForcedFlag).some((each) => held.has(each));
    this.resettable = new Set(netlist.signals.filter(carriesReset).map(instanceOf));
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
    if (!this.culprits.has(signal)) this.culprits.set(signal, this.examine(signal));
    return this.culprits.get(signal);
  }

  private examine(signal: Signal): Culprit | undefined {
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
    const changes = signal.drivers
      .flatMap(({ value, guards }) => this.nextValues(value, guards, NEXT_STATE_DEPTH))
      .filter(({ value }) => value.op !== "signal" || value.signal !== signal);
    const steps = changes.filter(({ value }) => isStepOf(signal, value));
    const constants = changes.filter(({ value }) => value.op === "constant");
    const takesData = steps.length + constants.length < changes.length;
    // Wrapping round at a limit is no way out of an unknown value, but a clear from outside is.
    const canBeCleared = constants.some(({ guards }) => !guards.some((guard) => hingesOn(signal, guard, true)));
    const isWrittenWhole = signal.drivers.every(({ indexes }) => indexes.length === 0);
    const moves = changes.filter(({ value }) => value.op !== "constant");
    const feedsItself = moves.every(({ value }) => isStepOf(signal, value) || readsOnly(signal, value));
    if (moves.length > 0 && feedsItself && !canBeCleared && isWrittenWhole) return "counter";

    const counts = steps.some(({ value }) => signalsIn([value]).length === 1);
    // A register that reset freezes but does not set may have been left out by mistake.
    const isFrozen = possibleDrivers(signal, this.inReset).length === 0;
    const isControl = takesData ? isFrozen && (counts || signal.width === 1) : counts || steps.length === 0;
    // A submodule with no reset port, such as a RAM, was meant to do without one.
    if (!isControl || !this.resettable.has(instanceOf(signal))) return "data";
    const isMachine = isFrozen && signal.width > 1 && constants.length > 1 && moves.length === 0 && !canBeCleared;
    return isMachine ? "machine" : "control";
  }

  private nextValues(value: Expression, guards: Expression[], depth: number, truth?: Truth): NextValue[] {
    if (value.op !== "signal" || depth === 0 || isRegister(value.signal)) return [{ value, guards }];
    const drivers = truth ? possibleDrivers(value.signal, truth) : value.signal.drivers;
    if (drivers.length === 0) return [{ value, guards }];
    return drivers.flatMap((each) => this.nextValues(each.value, [...guards, ...each.guards], depth - 1, truth));
  }
}

type NextValue = { value: Expression; guards: Expression[] };

function instanceOf({ name }: Signal): string {
  return name.slice(0, name.lastIndexOf(".") + 1);
}

/** An index that depends on the outside world, unlike the variable of a loop. */
function isSteered(index: Signal): boolean {
  return cone([index]).some((signal) => signal.direction === "input");
}

/** Whether `condition` can come out as `wanted` only by looking at the register. */
function hingesOn(register: Signal, condition: Expression, wanted: boolean, depth = NEXT_STATE_DEPTH): boolean {
  if (condition.op === "constant") return false;
  if (condition.op === "signal") {
    const { signal } = condition;
    if (signal === register) return true;
    const [driver, ...others] = isRegister(signal) || depth === 0 ? [] : signal.drivers;
    return driver !== undefined && others.length === 0 && hingesOn(register, driver.value, wanted, depth - 1);
  }
  const hinges = (operand: Expression) => hingesOn(register, operand, wanted !== (condition.op === "not"), depth);
  const anyOneSuffices = condition.op === (wanted ? "or" : "and");
  return anyOneSuffices ? condition.operands.every(hinges) : condition.operands.some(hinges);
}

/** Whether `value` is made of the register's own bits alone, as in a ring or an LFSR. */
function readsOnly(register: Signal, value: Expression): boolean {
  const ends = combinationalCone(signalsIn([value])).filter((each) => isRegister(each) || each.drivers.length === 0);
  return ends.length === 1 && ends[0] === register;
}

/** Whether `value` is the register plus, minus or exclusive-or something, or its inverse. */
function isStepOf(register: Signal, value: Expression): boolean {
  if (value.op !== "arithmetic" && value.op !== "not") return false;
  return value.operands.some((operand) =>
    operand.op === "signal" ? operand.signal === register : isStepOf(register, operand),
  );
}
