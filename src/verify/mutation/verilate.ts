import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { version as faultlineVersion } from "../../../package.json";
import { type ProcessResult, runProcess } from "../../process/run";
import { findSimulation } from "../../process/toolchain/simulation";
import { UserError } from "../../protocol/errors";
import type { RunContext } from "../../run/context";
import { hashOf } from "../../workspace/hash";
import { assetPath } from "../../workspace/locations";
import { writeAtomic } from "../../workspace/stored-files";
import { readText } from "../../workspace/text";
import type { Design } from "../design/design";
import { outline } from "../design/rtl-text";
import type { Texts } from "../design/texts";
import { simulatorNamed } from "../simulators/choose";

const TIMEOUT_MINUTES = 30;
const OUTPUT = "verilator.out";
const OUTPUT_SHOWN = 2000;
export const TEMPLATES = "src/verify/mutation/templates";

/** What tests can reach: the ports alone, or every signal, as cocotb's own runner allows. */
export type Access = "ports" | "everything";

/** Changes whenever anything does that decides what Verilator makes of these texts. */
export async function recipeHash(run: RunContext, design: Design, texts: Texts, more: unknown): Promise<string> {
  const { version, cocotbVersion, python } = await findSimulation();
  const recipe = [
    faultlineVersion,
    version,
    cocotbVersion,
    python,
    await designArguments(run, design),
    [...texts],
    more,
  ];
  return hashOf(JSON.stringify(recipe)).slice(0, 16);
}

/** The design's own assertions are off: a mutant that trips one has not been caught by a test. */
async function designArguments(run: RunContext, design: Design): Promise<string[]> {
  const usual = (await simulatorNamed(run, "verilator")).buildArguments(design);
  return ["--no-assert", ...usual.filter((argument) => argument !== "--assert")];
}

/** Runs Verilator on copies of the texts, and lets `read` look at its output folder before that is removed. */
export async function verilate<T>(
  run: RunContext,
  design: Design,
  { texts, args }: { texts: Texts; args: string[] },
  read: (result: ProcessResult, output: string) => Promise<T>,
): Promise<T> {
  const tools = await findSimulation();
  // Make cannot work in a path with spaces, which the workspace's may have.
  const scratch = await mkdtemp(path.join(tmpdir(), "faultline-"));
  try {
    const climbs = [...texts.keys(), ...design.includeDirs].map((file) => file.split("../").length);
    const cwd = path.join(scratch, "below/".repeat(Math.max(...climbs)));
    for (const folder of design.includeDirs) await mkdir(path.join(cwd, folder), { recursive: true });
    for (const [file, text] of texts) {
      await mkdir(path.dirname(path.join(cwd, file)), { recursive: true });
      await writeFile(path.join(cwd, file), text);
    }
    const result = await runProcess({
      command: tools.verilator ?? "verilator",
      args: ["--Mdir", OUTPUT, ...args, ...(await designArguments(run, design))],
      cwd,
      env: tools.env,
      timeoutMs: TIMEOUT_MINUTES * 60_000,
      signal: run.signal,
      reads: tools.reads,
      writes: [scratch],
      sandbox: run.sandbox,
    });
    if (result.timedOut) {
      throw new UserError(`${design.top} did not build in ${TIMEOUT_MINUTES} minutes. Choose a smaller module.`);
    }
    return await read(result, path.join(cwd, OUTPUT));
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

export function buildFailure(design: Design, { stderr }: ProcessResult): UserError {
  return new UserError(`Verilator could not build ${design.top}:\n${stderr.trim().slice(-OUTPUT_SHOWN)}`);
}

/** Builds a simulator as the file `program`, unless that exists. `texts` may hold the instrumented design. */
export async function buildProgram(
  run: RunContext,
  design: Design,
  { program, texts, access, coverage }: { program: string; texts: Texts; access: Access; coverage: boolean },
): Promise<void> {
  if (existsSync(program)) return;
  const added = new Map([
    ["faultline_access.vlt", visibility(design, texts, access)],
    ["faultline_selector.sv", await readText(assetPath(TEMPLATES, "selector.sv"))],
  ]);
  const args = [
    "--vpi",
    // Nothing is traced, but with these two the compiled runtime of the usual build serves this one too.
    ...["--trace", "--coverage-user"],
    ...(coverage ? ["--coverage-line", "--coverage-toggle"] : []),
    ...added.keys(),
  ];
  await verilate(run, design, { texts: new Map([...texts, ...added]), args }, async (verilated, output) => {
    const result = verilated.exitCode === 0 ? await compile(run, design, output) : verilated;
    if (result.exitCode !== 0) throw buildFailure(design, result);
    await writeAtomic(program, await readFile(path.join(output, "sim")), 0o755);
  });
}

/** The testbench's own compiler step, which reads the design.json that `writeTestbench` wrote. */
async function compile(run: RunContext, design: Design, output: string): Promise<ProcessResult> {
  const tools = await findSimulation();
  const bench = run.workspace.absolute(`${design.outDir}/bench`);
  return runProcess({
    command: tools.python,
    args: [assetPath(TEMPLATES, "mutation_compile.py"), output],
    cwd: output,
    env: {
      ...tools.env,
      PYTHONPATH: assetPath("src/verify/python"),
      PYTHONDONTWRITEBYTECODE: "1",
      BENCH_FOLDER: bench,
    },
    timeoutMs: TIMEOUT_MINUTES * 60_000,
    signal: run.signal,
    reads: [...tools.reads, assetPath("src/verify"), bench],
    writes: [output, ...tools.writes],
    sandbox: run.sandbox,
  });
}

/** Units are opened by name, which leaves the selector, declared outside them all, hidden. */
function visibility(design: Design, texts: Texts, access: Access): string {
  const units = [...texts.values()].flatMap((text) => outline(text).declarations.map(({ name }) => name));
  const rules =
    access === "everything"
      ? [...new Set([design.top, ...units])].map((unit) => `public_flat_rw -module "${unit}" -var "*"`)
      : design.ports.map(
          ({ name, direction }) =>
            `public_flat_${direction === "output" ? "rd" : "rw"} -module "${design.top}" -var "${name}"`,
        );
  return `\`verilator_config\ntracing_off\n${rules.join("\n")}\n`;
}
