import { z } from "zod";
import { defineChecker, pass, refuse } from "./checker";
import { runPythonCheck } from "./python-check";

/** The Python that the agent wrote checks something in each test, has no constant checks, drives only inputs and leaves the file system alone. */
export const testRulesChecker = defineChecker({
  name: "TestRulesChecker",
  args: z.strictObject({}),
  async check(_, { job }) {
    // The user's own tests may do as they please.
    const files = (await job.files.ours()).filter((file) => file.endsWith(".py"));
    const inputs = job.design.ports
      .filter((port) => port.direction !== "output")
      .flatMap((port) => [port.name, port.pythonName]);
    const problems = await runPythonCheck(job, "check_test_rules.py", [
      job.design.outDir,
      JSON.stringify(inputs),
      ...files,
    ]);
    return problems.length > 0 ? refuse("Mend these lines:", problems) : pass("The tests keep to the rules.");
  },
});
