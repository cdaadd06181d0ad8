import { inferClocks, inferResets } from "./clocks-and-resets";
import type { Interlock, Port, Protocols } from "./design";
import { inferHandshakes, interlockCandidates } from "./handshakes";
import { combinationalCone, isRegister, type Netlist, type Signal, sourcesOf } from "./netlist";
import { bareName, inputRole, tieOffFor } from "./port-names";

/** Completes what the user declared. Each step looks only at the ports that are still unclaimed. */
export function inferProtocols(netlist: Netlist, ports: Port[], declared: Partial<Protocols>): Protocols {
  const claimed = new Set([
    ...Object.keys(declared.tieOffs ?? {}),
    ...[...(declared.clocks ?? []), ...(declared.resets ?? [])].map((each) => each.port),
  ]);
  const claim = (names: string[]) => {
    for (const name of names) claimed.add(name);
  };
  const unclaimed = () => ports.filter((port) => !claimed.has(port.name));
  const inputs = () => unclaimed().filter((port) => port.direction === "input");
  const flags = () => inputs().filter((port) => port.width === 1 && port.dimensions.length === 0);

  const tieOffs = declared.tieOffs ?? inferTieOffs(flags());
  claim(Object.keys(tieOffs));
  const clocks = declared.clocks ?? inferClocks(netlist, flags());
  claim(clocks.map((clock) => clock.port));
  const resets = declared.resets ?? inferResets(netlist, flags());
  claim(resets.map((reset) => reset.port));
  const handshakes = declared.handshakes ?? inferHandshakes(unclaimed());
  claim(handshakes.flatMap(({ valid, ready, data }) => [valid, ready, ...data]));
  const queueRules = inferInterlocks(netlist, interlockCandidates(unclaimed()));
  const interlocks = declared.interlocks ?? queueRules.interlocks;
  const plainlyFree = inputs().filter(isPlainlyFree);
  const freeInputs = declared.freeInputs ?? [...plainlyFree.map((port) => port.name), ...queueRules.freeInputs];
  return { clocks, resets, handshakes, interlocks, tieOffs, freeInputs };
}

/**
 * Some queues refuse a push when full, and others forbid it. One that refuses either request is
 * tried with both, so that a missing guard shows; an assertion about the request forbids it outright.
 */
function inferInterlocks(netlist: Netlist, candidates: Interlock[]): Pick<Protocols, "interlocks" | "freeInputs"> {
  const readsPort = (signals: Signal[], name: string) => combinationalCone(signals).some((each) => each.name === name);
  const registers = netlist.signals.filter((signal) => isRegister(signal) && !signal.generated);
  const isRefused = ({ input, blockedBy }: Interlock) =>
    registers.some(
      (register) =>
        register.name !== blockedBy &&
        readsPort(sourcesOf(register), input) &&
        readsPort(sourcesOf(register), blockedBy),
    );
  const isAssertedOn = ({ input }: Interlock) =>
    netlist.assertions.some(({ reads }) =>
      readsPort(
        reads.flatMap((s) => (s.generated ? sourcesOf(s) : s)),
        input,
      ),
    );

  const refused = candidates.filter(isRefused);
  const interlocks = candidates.filter((each) => refused.length === 0 || isAssertedOn(each));
  return { interlocks, freeInputs: refused.filter((each) => !interlocks.includes(each)).map(({ input }) => input) };
}

function inferTieOffs(flags: Port[]): Record<string, number> {
  return Object.fromEntries(
    flags.flatMap((port) => {
      const value = tieOffFor(port);
      return value === undefined ? [] : [[port.name, value]];
    }),
  );
}

/** An enable, a clear and raw data come with no rules about when they may change. */
function isPlainlyFree(port: Port): boolean {
  const name = bareName(port);
  const isControl = port.width === 1 && (inputRole(port) === "enable" || /^(clear|clr)$/.test(name));
  return isControl || /^(d|din|(w|wr_|write_|in_)?data)$/.test(name);
}
