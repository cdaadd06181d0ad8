import path from "node:path";
import { toPosix } from "../../workspace/file-listing";
import type { Workspace } from "../../workspace/workspace";
import type { Design, SimulatorName, SourceLine } from "../design/design";
import { qualifiers } from "../design/handshakes";
import { idleLevel, inputRole } from "../design/port-names";

/** The contents of bench/design.json, which bench/design.py reads. Ports go by their Python names. */
export function portMap(workspace: Workspace, design: Design, buildArguments: Record<SimulatorName, string[]>): object {
  const names = new Map(design.ports.map((port) => [port.name, port.pythonName]));
  const python = (name: string) => names.get(name) ?? name;
  const optional = (name: string | undefined) => (name === undefined ? null : python(name));
  const place = ({ file, line }: SourceLine) => `${file}:${line}`;
  const validOf = qualifiers(design.ports, design.handshakes);
  const inHandshake = new Set(design.handshakes.flatMap(({ valid, ready, data }) => [valid, ready, ...data]));

  return {
    version: 1,
    root: toPosix(path.relative(workspace.absolute(design.outDir), workspace.root)) || ".",
    sources: {
      top: design.top,
      files: design.files,
      includes: design.includes,
      include_dirs: design.includeDirs,
      data_files: design.dataFiles,
      simulator: design.simulator,
      arguments: buildArguments.verilator,
      icarus_arguments: buildArguments.icarus,
    },
    parameters: Object.fromEntries(design.parameters.map(({ name, value }) => [name, value])),
    ports: design.ports.map((port) => {
      const isFlag = port.width === 1 && port.dimensions.length === 0 && !inHandshake.has(port.name);
      const isSideInput = isFlag && port.direction === "input";
      return {
        name: port.pythonName,
        hdl_name: port.name,
        direction: port.direction,
        width: port.width,
        dimensions: port.dimensions,
        legal_values: port.legalValues ?? [],
        clock: optional(port.clock),
        role: isSideInput ? inputRole(port) : "other",
        idle: isSideInput ? idleLevel(port) : port.dimensions.length === 0 ? (port.legalValues?.[0] ?? 0) : 0,
        follows: (port.follows ?? []).map(python),
        reset_in_doubt: port.resetInDoubt ?? false,
        qualifier: optional(validOf.get(port.name)),
      };
    }),
    clocks: design.clocks.map(({ port, periodNs, edge }) => ({
      port: python(port),
      period_ps: 2 * Math.round(periodNs * 500),
      rising: edge === "rising",
    })),
    resets: Object.fromEntries(design.resets.map(({ port, active }) => [python(port), active === "high" ? 1 : 0])),
    handshakes: design.handshakes.map(({ valid, ready, data, direction }) => ({
      valid: python(valid),
      ready: python(ready),
      data: data.map(python),
      direction,
    })),
    interlocks: Object.fromEntries(design.interlocks.map(({ input, blockedBy }) => [python(input), python(blockedBy)])),
    tie_offs: Object.fromEntries(Object.entries(design.tieOffs).map(([name, value]) => [python(name), value])),
    assertions: [...new Set([...design.assertions, ...design.caseChecks].map(place))],
    assumptions: design.assumptions.map(place),
  };
}
