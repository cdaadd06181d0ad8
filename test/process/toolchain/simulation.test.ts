import { existsSync, rmSync } from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { environmentRecipe } from "../../../src/process/toolchain/conda-environment";
import { cacheFolder } from "../../../src/process/toolchain/machine";
import { SIMULATION_ENVIRONMENT, searchSimulation } from "../../../src/process/toolchain/simulation";
import { type FakeMachine, fakeMachine, found, message } from "./fake-machine";

function installOwnEnvironment(machine: FakeMachine): { folder: string; marker: string } {
  const { folder = "", steps } = environmentRecipe(SIMULATION_ENVIRONMENT, { client: "conda" }, machine);
  const inside = (file: string) => path.relative(machine.systemRoot, path.resolve(folder, file));
  for (const program of SIMULATION_ENVIRONMENT.programs) machine.program(inside(`bin/${program}`));
  for (const record of ["cocotb-bus-0.3-h0", "cocotb-2.0.1-h1", "verilator-5.052-h2"]) {
    machine.file(inside(`conda-meta/${record}.json`));
  }
  return { folder, marker: machine.file(inside(steps.at(-1)?.args[0] ?? "")) };
}

function withUsersTools({
  verilator = "5.040",
  python = "/usr/bin/python3",
  ...changes
}: Record<string, unknown> = {}) {
  const machine = fakeMachine();
  const executable = machine.at(String(python));
  const facts = { executable, minor: 12, cocotb: "2.0.1", pytest: "8.3.0", folders: [], ...changes };
  machine.program("/usr/bin/verilator", `echo Verilator ${verilator} 2025-01-01`);
  machine.program("/usr/bin/make");
  machine.program(String(python), `echo '${JSON.stringify(facts)}'`);
  return machine;
}

test("Faultline's own environment comes first, and works with no activation", async () => {
  const machine = withUsersTools();
  const { folder } = installOwnEnvironment(machine);
  const simulation = found(await searchSimulation(machine));
  expect(simulation).toMatchObject({ python: `${folder}/bin/python`, version: "5.052", cocotbVersion: "2.0.1" });
  expect(simulation.env.PATH).toBe(`${folder}/bin:${machine.env.PATH}`);
  expect(simulation.writes).toEqual([simulation.env.BENCH_RUNTIME_CACHE]);
  expect(existsSync(simulation.env.BENCH_RUNTIME_CACHE ?? "")).toBe(true);
});

test.each(["marker", "program"])("an environment that lacks its %s does not count", async (missing) => {
  const machine = fakeMachine();
  const { folder, marker } = installOwnEnvironment(machine);
  rmSync(missing === "marker" ? marker : path.join(folder, "bin/verilator_bin"));
  expect(message(await searchSimulation(machine), machine)).toMatch(/not installed.*faultline doctor --install/);
});

test("the user's own tools are used when they are good enough", async () => {
  const machine = withUsersTools();
  const simulation = found(await searchSimulation(machine));
  expect(simulation).toMatchObject({ verilator: machine.at("/usr/bin/verilator"), version: "5.040" });
});

test.each([
  ["12.0", "12.0"],
  ["10.3", undefined],
])("Icarus %s serves alone, if it is new enough, where Verilator is too old", async (version, accepted) => {
  const machine = withUsersTools({ verilator: "5.006" });
  machine.program("/usr/bin/iverilog", `echo Icarus Verilog version ${version} stable`);
  const search = await searchSimulation(machine);
  if (accepted) expect(found(search)).toMatchObject({ verilator: undefined, icarus: { version: accepted } });
  else expect(message(search, machine)).toContain("Verilator 5.006 is too old");
});

test("cocotb is found in a virtual environment that only cocotb-config leads to", async () => {
  const machine = withUsersTools({ python: "/venv/bin/python" });
  machine.program("/usr/bin/python3", "exit 1");
  machine.link("/usr/bin/cocotb-config", machine.program("/venv/bin/cocotb-config"));
  expect(found(await searchSimulation(machine)).python).toBe(machine.at("/venv/bin/python"));
});

test.each([
  [{ verilator: "5.006" }, "Verilator 5.006 is too old"],
  [{ verilator: "4.228" }, "Verilator 4.228 is too old"],
  [{ verilator: "unknown" }, "does not run"],
  [{ cocotb: "1.9.2" }, "cocotb 2"],
  [{ pytest: null }, "pytest"],
  [{ minor: 9 }, "Python 3.10"],
])("the user's tools are refused with %o", async (tools, cause) => {
  const machine = withUsersTools(tools);
  const text = message(await searchSimulation(machine), machine);
  expect(text).toContain(cause);
  expect(text).toContain("faultline doctor --install");
});

test("a cache folder with a space is refused before anything is downloaded into it", async () => {
  const machine = fakeMachine({ env: { HOME: "/home/first last" } });
  expect(message(await searchSimulation(machine), machine)).toContain("Set XDG_CACHE_HOME");
});

test.each([
  ["linux", { FAULTLINE_HOME: "/elsewhere" }, "/home/u/.cache/faultline"],
  ["linux", { XDG_CACHE_HOME: "relative" }, "/home/u/.cache/faultline"],
  ["darwin", {}, "/home/u/Library/Caches/faultline"],
  ["darwin", { XDG_CACHE_HOME: "/big" }, "/big/faultline"],
] as const)("the cache on %s with %o is %s", (platform, env, folder) => {
  expect(cacheFolder(fakeMachine({ platform, env: { HOME: "/home/u", ...env } }))).toBe(folder);
});
