import { UserError } from "../../protocol/errors";
import type { RunContext } from "../../run/context";
import { clockDomains } from "./clocks-and-resets";
import { declaredProtocols } from "./declared-protocols";
import type { Assignment, Design, DesignRequest, Port, Protocols, SourceLine, Sources } from "./design";
import { readDutFile, toSections, writeDutFile } from "./dut-file";
import type { Elaboration } from "./elaborate";
import { findTop } from "./find-top";
import { elaborateTop } from "./interface-wrapper";
import { combinationalCone, isRegister, sourcesOf } from "./netlist";
import { rememberNetlist } from "./netlist-of";
import { overriddenResets } from "./overridden-resets";
import { isActiveLowName } from "./port-names";
import { inferProtocols } from "./protocols";
import type { RtlLibrary } from "./rtl-library";

const NUMBER = /^-?(\d[\d_]*(\.\d+)?(e-?\d+)?|(\d+)?'s?[bodh][\da-f_xz]+)$/i;

const SERIOUS_LINT = { LATCH: "an inferred latch", MULTIDRIVEN: "a signal with several drivers" };

/** Finds, elaborates and lints a design, works out how to drive it, and saves that in {OUT}/dut.yaml. */
export async function loadDesign(run: RunContext, request: DesignRequest): Promise<Design> {
  const { workspace } = run;
  const { top, list, library } = await findTop(workspace, request.path, request.top);
  const outDir = workspace.relative(workspace.absolute(request.out ?? `verification/${top}`));
  const dutFile = await readDutFile(workspace, outDir, top);
  const parameters = { ...list.parameters, ...dutFile.edited.parameters, ...request.params };
  const defines = { ...list.defines, ...dutFile.edited.defines };

  const choices = [request.simulator, run.settings.verify.simulator, dutFile.edited.simulator];
  const simulator = choices.find((choice) => choice !== undefined && choice !== "auto");

  const sources: Sources = {
    top,
    files: list.files,
    includeDirs: list.includeDirs,
    includes: [],
    dataFiles: {},
    defines,
    overrides: Object.fromEntries(Object.entries(parameters).map(([name, value]) => [name, asLiteral(value)])),
    language: "systemverilog",
  };
  const elaboration = await elaborateTop(run, { sources, library, simulator }, outDir);
  if (!request.anyPorts) refuseUndrivablePorts(elaboration);

  const protocols = inferProtocols(
    elaboration.netlist,
    elaboration.ports,
    declaredProtocols(dutFile, elaboration.ports),
  );
  await writeDutFile(workspace, dutFile, { simulator: "auto", parameters, defines, ...toSections(protocols) });
  const memories = await findMemoryFiles(elaboration, library);
  const checks = (kind: string) => distinctLines(elaboration.activeAssertions.filter((each) => each.kind === kind));
  const design: Design = {
    ...elaboration.sources,
    ...protocols,
    file: elaboration.file,
    line: elaboration.line,
    outDir,
    request: { ...request, top },
    simulator: elaboration.simulator,
    dataFiles: memories.dataFiles,
    ports: connectedPorts(elaboration, protocols),
    parameters: elaboration.parameters,
    lint: elaboration.lint,
    assertions: checks("assert"),
    caseChecks: checks("case"),
    assumptions: checks("assume"),
    assignments: assignmentsOf(elaboration),
    timed: elaboration.timed,
    notes: [
      ...elaboration.notes,
      ...simulatorNotes(elaboration),
      ...memories.notes,
      ...(await notesOn(elaboration, library)),
      ...warningsOn(elaboration, protocols),
    ],
  };
  rememberNetlist(design, elaboration.netlist);
  return design;
}

function simulatorNotes({ simulator, netlist, activeAssertions }: Elaboration): string[] {
  if (simulator !== "icarus") return [];
  const lost = distinctLines(netlist.assertions).length - distinctLines(activeAssertions).length;
  return [
    "The design ran on Icarus, which measures no line or toggle coverage. Coverage and mutation need Verilator.",
    `Icarus passes over concurrent assertions and unique or priority checks${lost > 0 ? `, of which this design has ${lost}` : ""}.`,
  ];
}

/** A shell takes the quotes off a string, so anything that is not a number gets them back. */
function asLiteral(value: string): string {
  if (value === "true" || value === "false") return value === "true" ? "1" : "0";
  if (/^0x[\da-f]+$/i.test(value)) {
    return BigInt(value) < 2n ** 31n ? `${BigInt(value)}` : `${(value.length - 2) * 4}'h${value.slice(2)}`;
  }
  return NUMBER.test(value) || /^".*"$/.test(value) ? value : JSON.stringify(value);
}

function refuseUndrivablePorts({ ports, unsupportedPorts: [port], sources, file, line }: Elaboration): void {
  if (port) {
    throw new UserError(
      `${port.file}:${port.line}: the port ${port.name} is not made of bits, so a test cannot reach it. ` +
        `Write a wrapper module around ${sources.top} with plain or packed ports, and verify that.`,
    );
  }
  if (ports.length === 0) {
    throw new UserError(
      `${file}:${line}: ${sources.top} has no ports, so it looks like a testbench. Verify the module that it tests.`,
    );
  }
}

/** Adds each port's clock, and the inputs that each output follows. */
function connectedPorts({ ports, netlist }: Elaboration, protocols: Protocols): Port[] {
  const clockOf = clockDomains(netlist, protocols.clocks);
  const overridden = overriddenResets(netlist, protocols.resets);
  return ports.map((port) => {
    // A channel's ports move together, whatever else they touch.
    const channel = protocols.handshakes.find(({ ready, data }) => [ready, ...data].includes(port.name));
    const clock = clockOf(ports.find(({ name }) => name === channel?.valid) ?? port);
    const signal = netlist.ports.get(port.name);
    if (!signal || port.direction !== "output") return { ...port, clock };
    const behind = combinationalCone([signal]);
    const follows = behind.filter(({ direction }) => direction === "input").map(({ name }) => name);
    return { ...port, clock, follows, resetInDoubt: behind.some((each) => overridden.has(each)) };
  });
}

function assignmentsOf({ netlist: { signals } }: Elaboration): Assignment[] {
  if (signals.some(isRegister)) return [];
  const varying = new Set(signals.filter(({ direction }) => direction === "input"));
  for (let before = 0; before < varying.size; ) {
    before = varying.size;
    for (const signal of signals) if (sourcesOf(signal).some((source) => varying.has(source))) varying.add(signal);
  }
  return [...varying].flatMap(({ name, file, line, drivers }) => {
    const target = { name: name.replace(/^.*\./, ""), file, line };
    return drivers.map((driver) => ({ file: driver.file, line: driver.line, target }));
  });
}

async function findMemoryFiles({ memoryFiles }: Elaboration, library: RtlLibrary) {
  const dataFiles: Record<string, string> = {};
  const notes = new Set<string>();
  for (const { name, file, line } of memoryFiles.filter((each) => !each.name.startsWith("/"))) {
    const [found] = await library.filesNamed(name, file);
    if (found) dataFiles[name] = found;
    else notes.add(`${file}:${line} reads ${name}, which is not in the workspace, so that memory is not loaded.`);
  }
  return { dataFiles, notes: [...notes] };
}

async function notesOn({ file, ports }: Elaboration, library: RtlLibrary): Promise<string[]> {
  const notes: string[] = [];
  if (/Generated by (CIRCT|firtool)|\/\/ @\[.*\.scala/.test(await library.text(file))) {
    notes.push("This Verilog was emitted from Chisel: line numbers refer to it, not to the Scala source.");
  }
  const inouts = ports.filter(({ direction }) => direction === "inout").map(({ name }) => name);
  if (inouts.length > 0) notes.push(`Inout ports are neither driven at random nor judged: ${inouts.join(", ")}.`);
  return notes;
}

/** Likely mistakes that no simulation can prove, and that would be lost among the other warnings. */
function warningsOn({ lint }: Elaboration, { resets }: Protocols): string[] {
  const inverted = resets.filter(
    ({ port, active, basis }) =>
      basis === "guessed" && active === "high" && isActiveLowName({ name: port, direction: "input" }),
  );
  return [
    ...inverted.map(
      ({ port }) => `${port} is named as active low, but resets the design when high. Check its polarity.`,
    ),
    ...Object.entries(SERIOUS_LINT).flatMap(([code, problem]) => {
      const [first, ...others] = lint.filter((warning) => warning.code === code);
      const more = others.length > 0 ? `, and ${others.length} more in the report` : "";
      return first ? [`Lint found ${problem} at ${first.file}:${first.line}${more}.`] : [];
    }),
  ];
}

function distinctLines(places: SourceLine[]): SourceLine[] {
  return [...new Map(places.map(({ file, line }) => [`${file}:${line}`, { file, line }])).values()];
}
