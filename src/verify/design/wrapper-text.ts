import type { Member, Submodule } from "../simulators/simulator";
import { isActiveLowName, isClockName, resetNameMatch } from "./port-names";
import type { TypedPort } from "./rtl-text";

export const INSTANCE = "dut";

/** A port of the wrapper, and the signal of an interface that it stands for. */
export type Wire = Member & { standsFor?: string };

/** A module that needs a wrapper, with its interface ports and its parameters' values as Verilog. */
export type Wrapped = { top: string; buses: TypedPort[]; values: Record<string, string> };

/**
 * A first wrapper with nothing connected, from which the compiler works out every width. The length of an array
 * may hang on the module's imports and parameters, so with one, it takes the module's own `heading`.
 */
export function probeText(wrapped: Wrapped, heading: string): string {
  const hasArray = wrapped.buses.some(({ range }) => range);
  return moduleText(wrapped, hasArray ? `${heading} ` : "", [], []);
}

export function wrapperText(wrapped: Wrapped, submodules: Submodule[], wires: Wire[]): string {
  const buses = wrapped.buses.map((bus) => {
    const indexes = submodules.find(({ instance }) => instance === bus.name)?.indexes;
    return { ...bus, range: indexes && `[${indexes[0]}:${indexes.at(-1)}]` };
  });
  return moduleText({ ...wrapped, buses }, "", submodules, wires);
}

/** An interface runs on the design's own clock and reset, whatever it calls them. */
export function sharedInput({ name }: Member, wires: Wire[]): Wire | undefined {
  const roleOf = (port: { name: string; direction: "input" }) => {
    if (isClockName(port)) return "clock";
    return resetNameMatch(port) === "exact" ? `reset ${isActiveLowName(port)}` : port.name;
  };
  const role = roleOf({ name, direction: "input" });
  const inputs = wires.filter(({ direction, standsFor }) => direction === "input" && !standsFor);
  return (
    inputs.find((wire) => wire.name === name) ??
    inputs.find((wire) => roleOf({ name: wire.name, direction: "input" }) === role)
  );
}

function moduleText({ top, buses, values }: Wrapped, heading: string, submodules: Submodule[], wires: Wire[]) {
  const connect = (pairs: string[][]) => pairs.map(([pin, value]) => `.${pin}(${value})`).join(", ");
  const inputsOf = (bus: TypedPort) =>
    (submodules.find(({ instance }) => instance === bus.name)?.members ?? [])
      .filter(({ direction }) => direction === "input")
      .map((member) => [member.name, sharedInput(member, wires)?.name ?? ""]);
  const pins = [...wires.filter(({ standsFor }) => !standsFor), ...buses].map(({ name }) => [name, name]);
  const parameters = connect(Object.entries(values));
  return [
    `// Gives ${top} plain ports for the tests to reach. Faultline rewrites this file on each run.`,
    `module ${top}_wrapper ${heading}(`,
    wires.map((wire) => `  ${declaration(wire)}`).join(",\n"),
    ");",
    ...buses.map((bus) => `  ${bus.type} ${bus.name}${bus.range ?? ""} (${connect(inputsOf(bus))});`),
    ...wires.flatMap(({ name, direction, standsFor }) => {
      if (!standsFor) return [];
      return direction === "input" ? `  assign ${standsFor} = ${name};` : `  assign ${name} = ${standsFor};`;
    }),
    `  ${top} ${parameters && `#(${parameters}) `}${INSTANCE} (${connect(pins)});`,
    "endmodule\n",
  ].join("\n");
}

function declaration({ name, direction, shape }: Wire): string {
  const range = shape && shape.width > 1 && `[${shape.width - 1}:0]`;
  const dimensions = shape?.dimensions.map((length) => `[${length}]`) ?? [];
  return [direction, "wire", shape?.signed && "signed", range, name, ...dimensions].filter(Boolean).join(" ");
}
