import { isTaken, possibleDrivers, truthWhileHeld } from "./constant-values";
import type { Reset } from "./design";
import { combinationalCone, type Driver, type Netlist, type Signal, signalsIn } from "./netlist";

/** A register's reset, and an assignment after it that can have the last word even during reset. */
export type OverriddenReset = { signal: Signal; reset: Driver; override: Driver };

/** The reset ports, each with whether it is high during reset. */
export function heldInReset(netlist: Netlist, resets: Reset[]): Map<Signal, boolean> {
  const held = new Map<Signal, boolean>();
  for (const { port, active } of resets) {
    const signal = netlist.ports.get(port);
    if (signal) held.set(signal, active === "high");
  }
  return held;
}

/** Finds `if (rst) q <= 0; if (go) q <= d;`, where an `else` is missing. Only a simulation can show that it matters. */
export function overriddenResets(netlist: Netlist, resets: Reset[]): Map<Signal, OverriddenReset> {
  const held = heldInReset(netlist, resets);
  const inReset = truthWhileHeld(held);
  const isReset = (driver: Driver) =>
    driver.edges.length > 0 &&
    driver.value.op === "constant" &&
    isTaken(driver, inReset) &&
    combinationalCone(signalsIn(driver.guards)).some((signal) => held.has(signal));

  const found = new Map<Signal, OverriddenReset>();
  for (const signal of netlist.signals.filter(({ memory }) => !memory)) {
    const last = signal.drivers.findLastIndex(isReset);
    const reset = signal.drivers[last];
    if (!reset || reset.indexes.length > 0) continue;
    const later = signal.drivers.slice(last + 1);
    const override = possibleDrivers(signal, inReset).find(
      (driver) => later.includes(driver) && inReset(driver.value) !== inReset(reset.value),
    );
    if (override) found.set(signal, { signal, reset, override });
  }
  return found;
}
