import { findSimulation, type Simulation } from "../../process/toolchain/simulation";
import { UserError } from "../../protocol/errors";
import type { SimulatorName } from "../design/design";
import type { CompilerRun } from "./compiler";
import { icarus } from "./icarus/icarus";
import type { Simulator } from "./simulator";
import { verilator } from "./verilator/verilator";

/** The one place that lists the simulators, the most capable first. */
const SIMULATORS: Record<SimulatorName, (run: CompilerRun, tools: Simulation) => Simulator> = { verilator, icarus };

/** A simulator, whether or not it is installed. */
export async function simulatorNamed(run: CompilerRun, name: SimulatorName): Promise<Simulator> {
  return SIMULATORS[name](run, await findSimulation());
}

/** The simulators that are installed, the most capable first. Throws if the one that is wanted is not among them. */
export async function installedSimulators(run: CompilerRun, wanted?: SimulatorName): Promise<Simulator[]> {
  const tools = await findSimulation();
  const all = Object.values(SIMULATORS).map((create) => create(run, tools));
  const absent = all.find(({ name }) => name === wanted && !tools[name]);
  if (absent) {
    throw new UserError(
      `${absent.title} is not installed. Run \`faultline doctor --install\`, or choose no simulator.`,
      {
        action: "doctor",
      },
    );
  }
  return all.filter(({ name }) => tools[name]);
}
