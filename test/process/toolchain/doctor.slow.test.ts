import { rmSync } from "node:fs";
import path from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import which from "which";
import { findClang } from "../../../src/process/toolchain/clang";
import { findEnvironment } from "../../../src/process/toolchain/conda-environment";
import { checkToolchain } from "../../../src/process/toolchain/doctor";
import { followRecipes, planInstall } from "../../../src/process/toolchain/install";
import { thisMachine } from "../../../src/process/toolchain/machine";
import { probe } from "../../../src/process/toolchain/probe";
import { findSimulation, searchSimulation } from "../../../src/process/toolchain/simulation";
import { tryClang, trySimulation } from "../../../src/process/toolchain/trials";
import { fakeMachine, found } from "./fake-machine";

test("this machine's toolchains pass their trials, and leave nothing to install", async () => {
  const report = await checkToolchain();
  expect(report.checks.filter((check) => !check.ok)).toEqual([]);
  expect(report).toMatchObject({ ok: true, plan: [] });
});

test.each([
  ["clangxx", "cannot build a fuzzer"],
  ["llvmProfdata", "cannot measure coverage"],
  ["llvmCov", "cannot measure coverage"],
  ["symbolizer", "without source lines"],
])("the trial of clang notices a broken %s", async (tool, cause) => {
  const broken = fakeMachine().program("/llvm-symbolizer", "exit 1");
  const problem = await tryClang({ ...(await findClang()), [tool]: broken }, thisMachine());
  expect(problem?.cause).toContain(cause);
});

test("the trial of the simulation tools notices a Python that cannot load cocotb", async () => {
  const python = fakeMachine().program("/python", "echo 'ImportError: libpython' >&2; exit 1");
  const problem = await trySimulation({ ...(await findSimulation()), python }, thisMachine());
  expect(problem?.cause).toContain("cannot load cocotb and pytest: ImportError: libpython");
});

test("the trial of the simulation tools notices a broken Icarus", async () => {
  const icarus = { iverilog: fakeMachine().program("/iverilog", "echo 'error: no ivl' >&2; exit 1"), version: "13.0" };
  const problem = await trySimulation({ ...(await findSimulation()), verilator: undefined, icarus }, thisMachine());
  expect(problem?.cause).toContain("cannot simulate: error: no ivl");
});

test("variables that point at other installations do not break the simulation tools", async () => {
  const decoy = fakeMachine();
  decoy.file("/cocotb.py", "raise ImportError");
  for (const name of ["VERILATOR_ROOT", "PYTHONHOME", "PYTHONPATH"]) vi.stubEnv(name, decoy.systemRoot);
  onTestFinished(() => void vi.unstubAllEnvs());
  expect(await trySimulation(await findSimulation(), thisMachine())).toBeUndefined();
});

test("real simulation tools on PATH are found with an empty cache, and work", async () => {
  const installed = await findSimulation();
  const env = { PATH: installed.env.PATH, XDG_CACHE_HOME: fakeMachine().at("/cache") };
  const machine = { ...thisMachine(), env };
  const simulation = found(await searchSimulation(machine));
  expect(simulation).toMatchObject({ version: installed.version, cocotbVersion: installed.cocotbVersion });
  expect(await trySimulation(simulation, machine)).toBeUndefined();
});

test("an environment is installed from conda-forge with pip alone", async () => {
  const spec = { name: "make", contents: "make", packages: ["make=4"], programs: ["make"] };
  const machine = fakeMachine();
  machine.env.HOME = process.env.HOME;
  machine.env.XDG_CACHE_HOME = machine.at("/cache");
  const python = await probe("python3", ["-c", "import sys; print(sys.executable)"], thisMachine());
  machine.program("/usr/bin/python3", `exec "${python.output}" "$@"`);
  machine.link("/usr/bin/touch", await which("touch"));

  const lines: string[] = [];
  const recipes = await planInstall({ environments: [spec] }, machine);
  const succeeded = await followRecipes(recipes, { log: (line) => lines.push(line) }, machine);
  expect(succeeded, lines.join("\n")).toBe(true);

  // What was downloaded on the way is not needed afterwards.
  rmSync(machine.at("/cache/rattler"), { recursive: true, force: true });
  const make = path.join(findEnvironment(spec, machine) ?? "", "bin/make");
  expect((await probe(make, ["--version"], machine)).output).toContain("GNU Make 4");
});
