import { type Driver, type Expression, isRegister, type Signal } from "./netlist";

/** Whether a value is non-zero, where that follows from the inputs that are held. */
export type Truth = (expression: Expression) => boolean | undefined;

/**
 * Works out what holding some inputs forces. Registers count too, so a reset is followed through
 * its synchroniser.
 */
export function truthWhileHeld(held: Map<Signal, boolean>): Truth {
  const known = new Map<Signal, boolean | undefined>(held);

  function ofSignal(signal: Signal): boolean | undefined {
    if (known.has(signal)) return known.get(signal);
    known.set(signal, undefined);
    const drivers = possibleDrivers(signal, truth);
    const values = new Set(drivers.map((driver) => truth(driver.value)));
    const alwaysAssigned = drivers.some((driver) => isTaken(driver, truth));
    const value = alwaysAssigned && values.size === 1 ? [...values][0] : undefined;
    known.set(signal, value);
    return value;
  }

  function truth(expression: Expression): boolean | undefined {
    if (expression.op === "constant") return !expression.zero;
    if (expression.op === "signal") return ofSignal(expression.signal);
    if (expression.op === "arithmetic" || expression.op === "other") return undefined;
    const values = expression.operands.map(truth);
    if (expression.op === "not") return values[0] === undefined ? undefined : !values[0];
    const decisive = expression.op === "or";
    if (values.includes(decisive)) return decisive;
    return values.includes(undefined) ? undefined : !decisive;
  }

  return truth;
}

export function isTaken(driver: Driver, truth: Truth): boolean {
  return driver.guards.every((guard) => truth(guard) === true);
}

/** The assignments that can have the last word. */
export function possibleDrivers(signal: Signal, truth: Truth): Driver[] {
  const possible: Driver[] = [];
  for (const driver of [...signal.drivers].reverse()) {
    if (driver.guards.some((guard) => truth(guard) === false)) continue;
    possible.push(driver);
    if (driver.indexes.length === 0 && isTaken(driver, truth)) break;
  }
  return possible;
}

/** The registers that become constants while one input is held at a level. */
export function registersForced(signals: Signal[], input: Signal, high: boolean): Signal[] {
  const truth = truthWhileHeld(new Map([[input, high]]));
  const isForced = (signal: Signal) =>
    possibleDrivers(signal, truth).some((driver) => isTaken(driver, truth) && truth(driver.value) !== undefined);
  return signals.filter(isRegister).filter(isForced);
}
