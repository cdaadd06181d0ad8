import { UserError } from "../../protocol/errors";
import type { RunContext } from "../../run/context";
import { writeAtomic } from "../../workspace/stored-files";
import type { Submodule } from "../simulators/simulator";
import { type Candidate, type Elaboration, elaborate } from "./elaborate";
import { headingOf, type TypedPort, typedPorts, typeParameters } from "./rtl-text";
import { INSTANCE, probeText, sharedInput, type Wire, wrapperText } from "./wrapper-text";

/**
 * Elaborates a design. A test cannot reach an interface, and a compiler's options cannot set a type, so a top
 * module that needs either is first put inside a generated module that has only plain ports.
 */
export async function elaborateTop(run: RunContext, candidate: Candidate, outDir: string): Promise<Elaboration> {
  const { sources: start, library } = candidate;
  const { top, overrides } = start;
  const { body, buses } = await topModule(candidate);
  const types = typeParameters(body).filter((name) => name in overrides);
  if (buses.length + types.length === 0) return elaborate(run, candidate);

  const asType = (name: string) => [name, (overrides[name] ?? "").replace(/^"|"$/g, "")];
  const wrapped = { top, buses, values: { ...overrides, ...Object.fromEntries(types.map(asType)) } };
  // As a header, it is not taken for the top module when the folder around it is verified.
  const file = `${outDir}/${top}_wrapper.svh`;
  const first = { ...start, top: `${top}_wrapper`, files: [...start.files, file], overrides: {} };
  const numbers = Object.entries(overrides).filter(([name]) => !types.includes(name));
  if (buses.some(({ range }) => range)) first.overrides = Object.fromEntries(numbers);
  library.supply(file, probeText(wrapped, headingOf(body)));
  const probe = await elaborate(run, { ...candidate, sources: first });
  const text = wrapperText(wrapped, probe.submodules, wiresOf(probe, buses));
  library.supply(file, text);
  await writeAtomic(run.workspace.absolute(file), text);

  const elaboration = await elaborate(run, { ...candidate, sources: { ...probe.sources, overrides: {} } });
  const { file: ownFile, line, parameters } = submodule(elaboration.submodules, INSTANCE);
  const note =
    buses.length === 0
      ? `${top} is driven through ${file}, which sets ${types.join(" and ")}.`
      : `${top} has interface ports, so it is driven through ${file}. ` +
        "The interfaces keep their default parameters; for others, verify an edited copy of that file.";
  return { ...elaboration, file: ownFile, line, parameters, notes: [note, ...probe.notes] };
}

/** The text of the top module, and its interface ports. */
async function topModule({ sources, library }: Candidate): Promise<{ body: string; buses: TypedPort[] }> {
  for (const file of sources.files) {
    const { body } = (await library.outline(file)).declarations.find(({ name }) => name === sources.top) ?? {};
    if (body === undefined) continue;
    const buses: TypedPort[] = [];
    for (const port of typedPorts(body)) {
      // Only an interface is both a port's type and a unit of its own.
      const providers = await library.providers({ kind: "module", name: port.type }, file);
      if (providers.length > 0) buses.push(port);
    }
    return { body, buses };
  }
  return { body: "", buses: [] };
}

function submodule(submodules: Submodule[], instance: string): Submodule {
  const found = submodules.find((each) => each.instance === instance);
  if (!found)
    throw new UserError(
      "Interface ports and types as parameters need Verilator. Install it, or write a wrapper with plain ports.",
    );
  return found;
}

function wiresOf({ submodules, netlist }: Elaboration, buses: TypedPort[]): Wire[] {
  const wires: Wire[] = submodule(submodules, INSTANCE).members.filter(({ direction }) => direction);
  for (const bus of buses) {
    const { members, modports, indexes } = submodule(submodules, bus.name);
    for (const member of members.filter(({ direction }) => direction === "input")) {
      if (!sharedInput(member, wires)) wires.push(member);
    }
    for (const element of indexes?.map((index) => `${bus.name}[${index}]`) ?? [bus.name]) {
      for (const member of members.filter(({ direction }) => direction !== "input")) {
        const standsFor = `${element}.${member.name}`;
        const drivers = netlist.signals.find(({ name }) => name === standsFor)?.drivers ?? [];
        const declared = bus.modport ? modports[bus.modport]?.[member.name] : "input";
        const direction = declared && drivers.length > 0 ? "output" : declared;
        if (direction) wires.push({ ...member, name: standsFor.replace(/\W+/g, "_"), direction, standsFor });
      }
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
