import { UserError } from "../../protocol/errors";
import { counted } from "../../protocol/wording";
import type { Port, Protocols } from "./design";
import type { DutFile } from "./dut-file";

/** The protocols that the user wrote in dut.yaml, checked against the design's ports. */
export function declaredProtocols(file: DutFile, ports: Port[]): Partial<Protocols> {
  function fail(keys: PropertyKey[], problem: string): never {
    throw new UserError(`${file.placeOf(keys)}: ${problem}. Correct it, or delete the ${String(keys[0])} section.`);
  }
  function port(keys: PropertyKey[], name: string, direction?: Port["direction"]): Port {
    const found = ports.find((each) => each.name === name) ?? fail(keys, `the design has no port ${name}`);
    return !direction || found.direction === direction ? found : fail(keys, `${name} is not an ${direction}`);
  }
  function flag(keys: PropertyKey[], name: string, direction?: Port["direction"]): Port {
    const found = port(keys, name, direction);
    return found.width === 1 && found.dimensions.length === 0 ? found : fail(keys, `${name} is not one bit wide`);
  }
  const claimed = new Set<string>();
  function claim(keys: PropertyKey[], { name }: Port): string {
    if (claimed.has(name)) fail(keys, `${name} is listed twice among the clocks, resets and tie-offs`);
    claimed.add(name);
    return name;
  }

  const { edited } = file;
  for (const [name, value] of Object.entries(edited.tie_offs ?? {})) {
    const keys = ["tie_offs", name];
    const tied = port(keys, name, "input");
    const bits = tied.dimensions.reduce((total, length) => total * length, tied.width);
    if (value >= 2 ** bits) fail(keys, `${value} does not fit the ${counted(bits, "bit")} of ${name}`);
    claim(keys, tied);
  }
  return {
    tieOffs: edited.tie_offs,
    clocks: edited.clocks?.map((clock, index) => ({
      port: claim(["clocks", index], flag(["clocks", index], clock.port, "input")),
      periodNs: clock.period_ns,
      edge: clock.edge,
    })),
    resets: edited.resets?.map((reset, index) => ({
      ...reset,
      port: claim(["resets", index], flag(["resets", index], reset.port, "input")),
    })),
    handshakes: edited.handshakes?.map((handshake, index) => {
      const keys = ["handshakes", index];
      const direction = flag(keys, handshake.valid).direction === "output" ? "output" : "input";
      flag(keys, handshake.ready, direction === "output" ? "input" : "output");
      for (const name of handshake.data) port(keys, name, direction);
      return { ...handshake, direction };
    }),
    interlocks: edited.interlocks?.map((interlock, index) => ({
      input: flag(["interlocks", index], interlock.input, "input").name,
      blockedBy: flag(["interlocks", index], interlock.blocked_by, "output").name,
    })),
    freeInputs: edited.free_inputs?.map((name, index) => port(["free_inputs", index], name, "input").name),
  };
}
