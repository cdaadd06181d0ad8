import { inferClocks, inferResets } from "./clocks-and-resets";
import type { Port, Protocols } from "./design";
import { inferHandshakes, inferInterlocks } from "./handshakes";
import type { Netlist } from "./netlist";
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
  const interlocks = declared.interlocks ?? inferInterlocks(unclaimed());
  const freeInputs =
    declared.freeInputs ??
    inputs()
      .filter(isPlainlyFree)
      .map((port) => port.name);
  return { clocks, resets, handshakes, interlocks, tieOffs, freeInputs };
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
