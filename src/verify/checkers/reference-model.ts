import { z } from "zod";
import type { Design } from "../design/design";
import { defineChecker, pass, refuse } from "./checker";
import { runPythonCheck } from "./python-check";

/** reference_model.py is pure Python that runs, and predicts outputs rather than copying them. */
export const referenceModelChecker = defineChecker({
  name: "ReferenceModelChecker",
  args: z.strictObject({}),
  async check(_, { job }) {
    const file = `${job.design.outDir}/reference_model.py`;
    const problems = await runPythonCheck(job, "check_reference_model.py", [
      file,
      JSON.stringify(interfaceOf(job.design)),
    ]);
    if (problems.length > 0) return refuse("Mend the reference model:", problems, [file]);
    return pass("The reference model runs and predicts outputs.");
  },
});

function interfaceOf({ ports, parameters, clocks, resets }: Design) {
  const widths = (outputs: boolean) =>
    ports
      .filter((port) => (port.direction !== "input") === outputs)
      .map((port) => [port.pythonName, port.dimensions.reduce((bits, length) => bits * length, port.width)]);
  const pythonName = (name: string) => ports.find((port) => port.name === name)?.pythonName ?? name;
  return {
    inputs: Object.fromEntries(widths(false)),
    outputs: Object.fromEntries(widths(true)),
    parameters: Object.fromEntries(parameters.map(({ name, value }) => [name, value])),
    clocks: clocks.map(({ port }) => pythonName(port)),
    resets: Object.fromEntries(resets.map(({ port, active }) => [pythonName(port), active === "high" ? 1 : 0])),
  };
}
