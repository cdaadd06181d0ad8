import type { RunContext } from "../../run/context";
import type { Design } from "../design/design";
import { hasToffeeTests, runToffeeTests } from "../ucagent/toffee";
import { buildSimulation, runPytest } from "./pytest";
import type { TestOptions, TestRun } from "./results";

/**
 * Builds the design if it has changed, and runs tests from {OUT}, which `writeTestbench` has prepared.
 * Broken tests are part of the result; only a design that does not build throws.
 */
export async function runTests(run: RunContext, design: Design, options: TestOptions = {}): Promise<TestRun> {
  if (await hasToffeeTests(run, design)) return runToffeeTests(run, design, options);
  await buildSimulation(run, design);
  return runPytest(run, design, options);
}
