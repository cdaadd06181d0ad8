import type { RunContext } from "../../run/context";
import type { Design, SourceLine } from "./design";
import { cone, type Signal } from "./netlist";
import { netlistOf } from "./netlist-of";

const MAX_SUSPECTS = 8;

/** The lines that drive an output port, nearest first. The port may be given by its Python name. */
export async function suspectLines(
  run: RunContext,
  design: Design,
  signal: string,
  limit = MAX_SUSPECTS,
): Promise<SourceLine[]> {
  const port = design.ports.find(({ pythonName }) => pythonName === signal)?.name ?? signal;
  const start = (await netlistOf(run, design)).ports.get(port);
  return start ? linesDriving([start], limit) : [];
}

/** Assignments that only pass a signal on cannot be wrong in an interesting way, so they come last. */
export function linesDriving(signals: Signal[], limit = MAX_SUSPECTS): SourceLine[] {
  const drivers = cone(signals).flatMap((signal) => signal.drivers);
  const logic = drivers.filter(({ value, guards, edges }) => value.op !== "signal" || guards.length + edges.length > 0);
  const lines = new Map([...logic, ...drivers].map(({ file, line }) => [`${file}:${line}`, { file, line }]));
  return [...lines.values()].slice(0, limit);
}
