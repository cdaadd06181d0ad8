import type { RunContext } from "../../run/context";
import type { Design } from "./design";
import { elaborate } from "./elaborate";
import type { Netlist } from "./netlist";
import { RtlLibrary } from "./rtl-library";

/** A netlist is too large and cyclic to keep in a Design, which is plain data. */
const netlists = new WeakMap<Design, Netlist>();

export function rememberNetlist(design: Design, netlist: Netlist): void {
  netlists.set(design, netlist);
}

/** The netlist of a design: the one that it was loaded with, or for a copy, one elaborated again. */
export async function netlistOf(run: RunContext, design: Design): Promise<Netlist> {
  const library = new RtlLibrary(run.workspace, { ...design, libraries: [] });
  const netlist =
    netlists.get(design) ?? (await elaborate(run, { sources: design, library, simulator: design.simulator })).netlist;
  rememberNetlist(design, netlist);
  return netlist;
}
