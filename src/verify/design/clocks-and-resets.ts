import { registersForced } from "./constant-values";
import type { Clock, Port, Reset } from "./design";
import { combinationalCone, cone, type Edge, type Netlist, type Signal, sourcesOf } from "./netlist";
import { isActiveLowName, isClockName, isDomainResetName, resetNameMatch } from "./port-names";

/** No two are multiples of each other, so the edges of different clocks keep sliding past. */
const PERIODS_NS = [10, 13, 17, 23, 29, 31];

function edgesOf(netlist: Netlist, role: Edge["role"]): Edge[] {
  const edges = netlist.signals.flatMap((signal) => signal.drivers.flatMap((each) => each.edges));
  return [...new Set(edges)].filter((edge) => edge.role === role);
}

function inputsBehind(signal: Signal, inputs: Port[]): Port[] {
  const names = combinationalCone([signal]).map((each) => each.direction && each.name);
  return inputs.filter((port) => names.includes(port.name));
}

/** The inputs whose edges trigger registers, most used first. `inputs` are the one-bit ones. */
export function inferClocks(netlist: Netlist, inputs: Port[]): Clock[] {
  const edges = new Map<Port, boolean[]>();
  for (const edge of edgesOf(netlist, "clock")) {
    // A gated clock has its enable behind it too, and only the name tells the two apart.
    const behind = inputsBehind(edge.signal, inputs).filter((p) => resetNameMatch(p) !== "exact");
    for (const port of behind.length === 1 ? behind : behind.filter(isClockName)) {
      edges.set(port, [...(edges.get(port) ?? []), edge.rising || !edge.signal.direction]);
    }
  }
  // A design of latches, or one whose registers are all switched off, still has its clock port.
  const ports = edges.size > 0 ? [...edges.keys()] : inputs.filter(isClockName).slice(0, 1);
  const uses = (port: Port) => edges.get(port)?.length ?? 0;
  return ports
    .sort((a, b) => uses(b) - uses(a))
    .map((port, index) => ({
      port: port.name,
      periodNs: PERIODS_NS[index % PERIODS_NS.length] ?? 10,
      edge: edges.get(port)?.every((rising) => !rising) ? "falling" : "rising",
    }));
}

/** A reset is recognised where its name and what it does to the registers agree. */
export function inferResets(netlist: Netlist, inputs: Port[]): Reset[] {
  const asynchronous = new Set(
    edgesOf(netlist, "reset").flatMap((edge) => {
      const behind = inputsBehind(edge.signal, inputs);
      return behind.length === 1 ? behind : behind.filter(resetNameMatch);
    }),
  );
  const named = inputs.filter((port) => resetNameMatch(port) === "exact");
  const setBy = (input: Signal | undefined) =>
    input ? [true, false].flatMap((high) => registersForced(netlist.signals, input, high)) : [];
  // Beside `rst`, a `reset_count` that only clears what `rst` also clears is an ordinary input.
  const setsMoreThanNamedResets = (input: Signal) => {
    const taken = new Set(named.flatMap((port) => setBy(netlist.ports.get(port.name))));
    return setBy(input).some((register) => !taken.has(register));
  };
  return inputs.flatMap((port): Reset[] => {
    const match = resetNameMatch(port);
    const async = asynchronous.has(port);
    const signal = netlist.ports.get(port.name);
    if (!signal || !(match || async)) return [];
    const ownsDomain = isDomainResetName(port) && setsMoreThanNamedResets(signal);
    if (match === "loose" && !async && !ownsDomain && named.length > 0) return [];

    const whenHigh = registersForced(netlist.signals, signal, true).length;
    const whenLow = registersForced(netlist.signals, signal, false).length;
    if (whenHigh === whenLow && match !== "exact" && !async) return [];
    const namedLow = isActiveLowName(port);
    const low = whenHigh === whenLow ? namedLow : whenLow > whenHigh;
    const isNamed = match === "exact" || (async && /rst|reset/i.test(port.name)) || (ownsDomain && low === namedLow);
    const basis = isNamed && (low || !namedLow) ? "recognised" : "guessed";
    return [{ port: port.name, active: low ? "low" : "high", async, basis }];
  });
}

/** The clock of the nearest register that each port feeds or is fed by. */
export function clockDomains(netlist: Netlist, clocks: Clock[]): (port: Port) => string | undefined {
  const names = clocks.map((clock) => clock.port);
  if (names.length < 2) return () => names[0];

  const clockOf = (register: Signal) => {
    const edges = register.drivers.flatMap((driver) => driver.edges);
    const sources = cone(edges.filter((edge) => edge.role === "clock").map((edge) => edge.signal));
    return sources.find((each) => each.direction && names.includes(each.name))?.name;
  };
  const domains = new Map<Signal, string>();
  for (const register of netlist.signals) {
    const clock = clockOf(register);
    if (!clock) continue;
    for (const source of combinationalCone(sourcesOf(register))) {
      if (source.direction === "input" && !domains.has(source)) domains.set(source, clock);
    }
  }
  return (port) => {
    const signal = netlist.ports.get(port.name);
    if (!signal) return names[0];
    // An output read from a dual-clock memory belongs to the side that supplies the address.
    const registers = combinationalCone([signal]).filter((each) => !each.memory);
    return domains.get(signal) ?? registers.map(clockOf).find(Boolean) ?? names[0];
  };
}
