import { UserError } from "../../protocol/errors";
import type { RunContext } from "../../run/context";
import { writeAtomic } from "../../workspace/stored-files";
import type { Member, Submodule } from "../simulators/simulator";
import type { Sources } from "./design";
import { type Elaboration, elaborate } from "./elaborate";
import { isActiveLowName, isClockName, resetNameMatch } from "./port-names";
import type { RtlLibrary } from "./rtl-library";
import { type TypedPort, typedPorts } from "./rtl-text";

const INSTANCE = "dut";

/** A port of the wrapper, and the signal of an interface that it stands for. */
type Wire = Member & { standsFor?: string };

/**
 * Elaborates a design. A test cannot reach an interface, so a top module with interface ports is first
 * put inside a generated module that has a plain port for each of their signals.
 */
export async function elaborateTop(
  run: RunContext,
  start: Sources,
  library: RtlLibrary,
  outDir: string,
): Promise<Elaboration> {
  const buses = await interfacePorts(start, library);
  if (buses.length === 0) return elaborate(run, start, library);

  // As a header, it is not taken for the top module when the folder around it is verified.
  const file = `${outDir}/${start.top}_wrapper.svh`;
  const wrapped = { ...start, top: `${start.top}_wrapper`, files: [...start.files, file], overrides: {} };
  // A first wrapper with nothing connected lets the compiler work out every width.
  library.supply(file, wrapperText(start, buses, []));
  const probe = await elaborate(run, wrapped, library);
  const text = wrapperText(start, buses, probe.submodules, wiresOf(probe, buses));
  library.supply(file, text);
  await writeAtomic(run.workspace.absolute(file), text);

  const elaboration = await elaborate(run, probe.sources, library);
  const { file: ownFile, line, parameters } = submodule(elaboration.submodules, INSTANCE);
  const note =
    `${start.top} has interface ports, so it is driven through ${file}. ` +
    "The interfaces keep their default parameters; for others, verify an edited copy of that file.";
  return { ...elaboration, file: ownFile, line, parameters, notes: [note, ...probe.notes] };
}

async function interfacePorts({ top, files }: Sources, library: RtlLibrary): Promise<TypedPort[]> {
  for (const file of files) {
    const declaration = (await library.outline(file)).declarations.find(({ name }) => name === top);
    if (!declaration) continue;
    const buses: TypedPort[] = [];
    for (const port of typedPorts(declaration.body)) {
      // Only an interface is both a port's type and a unit of its own.
      const providers = await library.providers({ kind: "module", name: port.type }, file);
      if (providers.length > 0) buses.push(port);
    }
    return buses;
  }
  return [];
}

function submodule(submodules: Submodule[], instance: string): Submodule {
  const found = submodules.find((each) => each.instance === instance);
  if (!found) throw new Error(`The wrapper has no instance ${instance}.`);
  return found;
}

function wiresOf({ submodules, netlist }: Elaboration, buses: TypedPort[]): Wire[] {
  const wires: Wire[] = submodule(submodules, INSTANCE).members.filter(({ direction }) => direction);
  for (const bus of buses) {
    const { members, modports } = submodule(submodules, bus.name);
    for (const member of members) {
      if (member.direction === "input") {
        if (!sharedInput(member, wires)) wires.push(member);
        continue;
      }
      const standsFor = `${bus.name}.${member.name}`;
      const drivers = netlist.signals.find(({ name }) => name === standsFor)?.drivers ?? [];
      const declared = bus.modport ? modports[bus.modport]?.[member.name] : "input";
      const direction = declared && drivers.length > 0 ? "output" : declared;
      if (direction) wires.push({ ...member, name: `${bus.name}_${member.name}`, direction, standsFor });
    }
  }
  const unreachable = wires.find(({ shape, direction, standsFor }) => !shape || (standsFor && direction === "inout"));
  if (unreachable) {
    throw new UserError(
      `${unreachable.file}:${unreachable.line}: ${unreachable.standsFor ?? unreachable.name} is not a plain input or output. ` +
        "Write a wrapper module with plain or packed ports, and verify that.",
    );
  }
  return wires;
}

/** An interface runs on the design's own clock and reset, whatever it calls them. */
function sharedInput({ name }: Member, wires: Wire[]): Wire | undefined {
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

function wrapperText({ top, overrides }: Sources, buses: TypedPort[], submodules: Submodule[], wires: Wire[] = []) {
  const connect = (pairs: string[][]) => pairs.map(([pin, value]) => `.${pin}(${value})`).join(", ");
  const inputsOf = (bus: TypedPort) =>
    (submodules.find(({ instance }) => instance === bus.name)?.members ?? [])
      .filter(({ direction }) => direction === "input")
      .map((member) => [member.name, sharedInput(member, wires)?.name ?? ""]);
  const pins = [...wires.filter(({ standsFor }) => !standsFor), ...buses].map(({ name }) => [name, name]);
  const parameters = connect(Object.entries(overrides));
  return [
    `// Gives each signal in the interfaces of ${top} a plain port. Faultline rewrites this file on each run.`,
    `module ${top}_wrapper (`,
    wires.map((wire) => `  ${declaration(wire)}`).join(",\n"),
    ");",
    ...buses.map((bus) => `  ${bus.type} ${bus.name} (${connect(inputsOf(bus))});`),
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
