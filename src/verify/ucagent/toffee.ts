import { readdir } from "node:fs/promises";
import path, { posix } from "node:path";
import which from "which";
import { z } from "zod";
import { runProcess } from "../../process/run";
import { findSimulation } from "../../process/toolchain/simulation";
import type { RunContext } from "../../run/context";
import { assetPath } from "../../workspace/locations";
import { readStored } from "../../workspace/stored-files";
import { readText } from "../../workspace/text";
import type { Design } from "../design/design";
import type { TestOptions, TestRun } from "../simulators/results";
import { withScratch } from "../simulators/scratch";
import { quoteForShell } from "../stages/placeholders";

const TIMEOUT_MINUTES = 30;
const OUTPUT_SHOWN = 2000;
/** toffee itself, or the package that picker makes of a design. */
const USES_TOFFEE = /^\s*((from|import)\s+toffee|from\s+[\w.]+\s+import\s+DUT\w+)/m;
const USES_COCOTB = /^\s*(from|import)\s+cocotb\b/m;

const RESULTS = {
  version: 1,
  schema: z.object({
    tests: z.array(z.object({ id: z.string(), status: z.enum(["passed", "failed", "skipped"]), message: z.string() })),
    errors: z.array(z.string()),
  }),
};

/** Whether the Python in {OUT} is written for toffee and picker, with no cocotb test among it. */
export async function hasToffeeTests({ workspace }: RunContext, design: Design): Promise<boolean> {
  const folder = workspace.absolute(design.outDir);
  const files = (await readdir(folder, { recursive: true })).filter((file) => /^(?!bench\/|\.).*\.py$/.test(file));
  const texts = await Promise.all(files.map((file) => readText(path.join(folder, file)).catch(() => "")));
  return texts.some((text) => USES_TOFFEE.test(text)) && !texts.some((text) => USES_COCOTB.test(text));
}

/**
 * Runs them on the user's own Python, for which picker built the design, and without Faultline's testbench.
 * Nothing shows that they ran the RTL as it is now, so they do not count as simulated.
 */
export function runToffeeTests(run: RunContext, design: Design, options: TestOptions): Promise<TestRun> {
  const { tests = [], seed = 1 } = options;
  const cwd = run.workspace.absolute(design.outDir);
  return withScratch(run, async (scratch) => {
    const tools = await findSimulation();
    const file = path.join(scratch, "results.json");
    // picker's package lies beside {OUT}.
    const folders = [assetPath("src/verify/ucagent/templates"), cwd, path.dirname(cwd), process.env.PYTHONPATH];
    const pytest = (python: string) =>
      runProcess({
        command: python,
        args: [
          ...["-B", "-m", "pytest", "-q", "--tb=short", "--continue-on-collection-errors", "--ignore=bench"],
          ...["-p", "no:cacheprovider", "-p", "no:bench.plugin", "-p", "faultline_results"],
          ...["-c", "pytest.ini", ...tests.map((test) => `./${test}`)],
        ],
        cwd,
        env: { PYTHONPATH: folders.filter(Boolean).join(path.delimiter), FAULTLINE_RESULTS: file },
        timeoutMs: TIMEOUT_MINUTES * 60_000,
        signal: run.signal,
        reads: tools.reads,
        writes: [scratch, cwd],
        sandbox: run.sandbox,
      });
    let result = await pytest((await which("python3", { nothrow: true })) ?? tools.python);
    if (result.stderr.includes("No module named pytest")) result = await pytest(tools.python);

    const report = await readStored(file, RESULTS);
    const output = `${result.stdout}\n${result.stderr}`.trim().slice(-OUTPUT_SHOWN);
    return {
      tests: (report?.tests ?? []).map(({ id, status, message }) => ({
        ...{ id, status, seed, simulated: false, checkpoints: {} },
        failure:
          status === "failed"
            ? { kind: /^E\s+(assert|AssertionError)/m.test(message) ? "check" : "crash", message }
            : undefined,
        reproduce: `pytest -p no:bench.plugin ${quoteForShell(posix.join(design.outDir, id))}`,
      })),
      errors: report?.errors ?? [result.timedOut ? `The tests took over ${TIMEOUT_MINUTES} minutes.` : output],
      checkpoints: [],
    };
  });
}
