import { readdir } from "node:fs/promises";
import path from "node:path";
import { findSimulation } from "../../process/toolchain/simulation";
import type { FileCoverage } from "../../protocol/coverage";
import { UserError } from "../../protocol/errors";
import type { Count } from "../../protocol/findings";
import type { RunContext } from "../../run/context";
import { readText } from "../../workspace/text";
import { readTexts } from "../design/texts";
import { type Simulated, type Suite, simulate } from "../mutation/simulate";
import type { Access } from "../mutation/verilate";
import { buildProgram } from "../mutation/verilate";
import { simulatorNamed } from "../simulators/choose";
import { withScratch } from "../simulators/scratch";
import { oldCocotbUses } from "./old-cocotb";
import type { Subject } from "./subject";

const NO_TESTS = "No tests were discovered";

/** The tests on the design as it was written. */
export type Original = {
  suite: Suite;
  results: Simulated["unchanged"];
  lines: Count;
  files: FileCoverage[];
  notes: string[];
};

/** Builds the design with coverage as `program`, and runs the tests on it. Throws if they cannot run at all. */
export async function runOriginal(
  run: RunContext,
  subject: Subject,
  program: string,
  access: Access,
): Promise<Original> {
  const { design } = subject;
  await buildProgram(run, design, { program, texts: await readTexts(run, design), access, coverage: true });

  const attempt = (powerUp: Suite["powerUp"]) =>
    withScratch(run, async (coverage) => {
      const suite = { ...subject.suite, powerUp };
      const { errors, unchanged } = await simulate(run, design, suite, { program, coverage });
      const folders = (await readdir(coverage)).map((name) => path.join(coverage, name));
      const measured = await (await simulatorNamed(run, "verilator")).readCoverage(design, folders);
      const { lines = { covered: 0, total: 0 }, files = [] } = measured ?? {};
      const failed = unchanged.filter(({ status }) => status !== "passed").length;
      return { suite, errors, failed, results: unchanged, lines, files };
    });
  // Random power-up state shows a missing reset, but tests written on Verilator may rely on its zeros.
  const random = await attempt("random");
  const zeros = random.failed > 0 ? await attempt("zeros") : random;
  const { errors: unloaded, failed, ...best } = zeros.failed < random.failed ? zeros : random;
  // A folder of tests often has a test_runner.py too, which is for pytest.
  const errors = unloaded.filter(({ message }) => best.results.length === 0 || !message.includes(NO_TESTS));

  const oldUses = errors.length > 0 || failed > 0 ? await findOldUses(run, subject.testFiles) : [];
  const old = ["Faultline runs cocotb 2, and this is written for cocotb 1.x. Change these:", ...oldUses];
  if (oldUses.length > 0 && (errors.length > 0 || failed === best.results.length)) throw new UserError(old.join("\n"));
  const [error] = errors;
  if (error) throw new UserError(await explainLoadError(error));
  if (best.results.length === 0) throw new UserError("Every test is skipped or filtered out. Leave one to run.");
  const notes = [
    ...(oldUses.length > 0 ? old : []),
    ...(best.suite.powerUp === "zeros"
      ? ["Registers start at zero, since some tests fail when they start at random."]
      : []),
  ];
  return { ...best, notes };
}

async function explainLoadError({ module, message }: Simulated["errors"][number]): Promise<string> {
  if (message.includes(NO_TESTS)) {
    return `${module} has no @cocotb.test(). Name the file that holds the tests themselves.`;
  }
  const install =
    "Activate the environment that has it, or put its folder on PYTHONPATH. A package with compiled parts must suit " +
    `the Python that runs the tests: install it with \`${(await findSimulation()).python} -m pip install\`.`;
  const isMissing = /ModuleNotFoundError|ImportError: (?!cannot import name|attempted relative)/.test(message);
  return `${module} does not load: ${message}\n${isMissing ? install : "Correct it, and grade again."}`;
}

/** Looks in the tests, and in the files beside them that they import. */
async function findOldUses({ workspace }: RunContext, testFiles: string[]): Promise<string[]> {
  const files = new Set(testFiles);
  const uses: string[] = [];
  for (const file of files) {
    const text = await readText(file).catch(() => "");
    uses.push(...oldCocotbUses(workspace.relative(file), text));
    for (const [, module = ""] of text.matchAll(/^\s*(?:from|import)\s+(\w[\w.]*)/gm)) {
      files.add(path.join(path.dirname(file), `${module.replaceAll(".", "/")}.py`));
    }
  }
  return uses;
}
