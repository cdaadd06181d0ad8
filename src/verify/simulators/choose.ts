import { findSimulation } from "../../process/toolchain/simulation";
import type { RunContext } from "../../run/context";
import type { Simulator } from "./simulator";
import { verilator } from "./verilator/verilator";

/** The one place that names a simulator. */
export async function chooseSimulator(run: Pick<RunContext, "signal" | "sandbox">): Promise<Simulator> {
  return verilator(run, await findSimulation());
}
