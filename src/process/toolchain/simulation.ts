import { mkdirSync, realpathSync } from "node:fs";
import path from "node:path";
import { z } from "zod";
import { assetPath } from "../../workspace/locations";
import { type EnvironmentSpec, environmentNeeds, findEnvironment } from "./conda-environment";
import { cacheFolder, findProgram, type Machine, namesIn, pathFolders, thisMachine } from "./machine";
import { probe } from "./probe";
import { NATIVE_WINDOWS, type Search, toolchainOrThrow } from "./search";

/** The first Verilator that cocotb 2 runs on. */
const OLDEST_VERILATOR = "5.036";
/** The first Icarus that reads assertions. */
const OLDEST_ICARUS = 11;
const PYTHON = "3.13";

/** Faultline's own simulation tools. On Linux, Verilator brings a C++ compiler with it. */
export const SIMULATION_ENVIRONMENT: EnvironmentSpec = {
  name: "simulation",
  contents: "Verilator, cocotb, pytest and ccache",
  packages: [
    `verilator>=${OLDEST_VERILATOR},<6`,
    "cocotb=2.0",
    "pytest>=8,<10",
    `python=${PYTHON}`,
    "ccache=4",
    "make=4",
  ],
  programs: ["verilator", "verilator_bin", "python", "pytest", "ccache", "make"],
  precompile: `lib/python${PYTHON}`,
};

/** It is apart so that those who have the environment above need not download that again. */
export const ICARUS_ENVIRONMENT: EnvironmentSpec = {
  name: "icarus",
  contents: "Icarus Verilog",
  packages: ["iverilog>=12"],
  programs: ["iverilog", "vvp"],
};

/** At least one simulator, and a Python that has cocotb 2 and pytest. Paths are absolute. */
export interface Simulation {
  verilator: string | undefined;
  icarus: Icarus | undefined;
  python: string;
  /** Verilator's version. */
  version: string | undefined;
  cocotbVersion: string;
  /** Variables that make these programs, make and the C++ compiler work with no activation. */
  env: Record<string, string>;
  /** Folders that a sandbox must be able to read to run these programs. */
  reads: string[];
  /** The cache of Verilator's compiled runtime, which exists. Workspaces share it, so no test may write to it. */
  writes: string[];
}

type Icarus = { iverilog: string; version: string };

/** What describe_python.py says of a Python that is good enough. */
const suitablePythonSchema = z.object({
  executable: z.string(),
  minor: z.number().min(10),
  cocotb: z.string().startsWith("2."),
  pytest: z.string(),
  folders: z.array(z.string()),
});

/** Asking the user's own tools for their versions takes longer than a small build, and a run asks often. */
let last: { key: string; tools: Simulation } | undefined;

/** Finds the simulation tools. Throws a UserError that says how to install them. */
export async function findSimulation(): Promise<Simulation> {
  const machine = thisMachine();
  const key = JSON.stringify([
    [machine.env.PATH, cacheFolder(machine)],
    [SIMULATION_ENVIRONMENT, ICARUS_ENVIRONMENT].map((spec) => findEnvironment(spec, machine)),
    ["verilator", "iverilog", "python3"].map((name) => findProgram(name, machine)),
  ]);
  if (last?.key !== key) last = { key, tools: toolchainOrThrow(await searchSimulation(machine), machine) };
  return last.tools;
}

/** Takes Faultline's own environment, which costs no process to find, or else the user's tools. */
export async function searchSimulation(machine: Machine): Promise<Search<Simulation>> {
  if (machine.platform === "win32") return { problem: NATIVE_WINDOWS };
  const prefix = findEnvironment(SIMULATION_ENVIRONMENT, machine);
  const icarus = await findIcarus(machine);
  if (prefix) return { found: ownSimulation(prefix, icarus, machine) };

  const result = await simulationOnPath(icarus, machine);
  if ("found" in result) return result;

  const cache = cacheFolder(machine);
  if (/\s/.test(cache)) {
    const cause = `${result.cause} Verilator cannot run from ${cache}, whose path has a space.`;
    const fix = "Set XDG_CACHE_HOME to a folder with no space, then run `faultline doctor --install`.";
    return { problem: { cause, fix } };
  }
  return { problem: { cause: result.cause, needs: await environmentNeeds(SIMULATION_ENVIRONMENT, machine) } };
}

/** Faultline's own Icarus, or else the user's. */
async function findIcarus(machine: Machine): Promise<Icarus | undefined> {
  const prefix = findEnvironment(ICARUS_ENVIRONMENT, machine);
  if (prefix) return { iverilog: path.join(prefix, "bin/iverilog"), version: installedVersion(prefix, "iverilog") };
  const iverilog = findProgram("iverilog", machine);
  if (!iverilog) return undefined;
  const version = /^Icarus Verilog version (\d+\.\d+)/m.exec((await probe(iverilog, ["-V"], machine)).output)?.[1];
  return version && Number(version) >= OLDEST_ICARUS ? { iverilog, version } : undefined;
}

function installedVersion(prefix: string, name: string): string {
  const record = namesIn(path.join(prefix, "conda-meta")).find((each) => new RegExp(`^${name}-\\d`).test(each));
  return record?.split("-")[1]?.replace("_", ".") ?? "unknown";
}

/** The folder that a program was installed into, with its `bin` and its libraries. */
function prefixOf(program: string): string {
  return path.resolve(realpathSync(program), "../..");
}

function ownSimulation(prefix: string, icarus: Icarus | undefined, machine: Machine): Simulation {
  const bin = path.join(prefix, "bin");
  const icarusBin = icarus ? [path.dirname(icarus.iverilog)] : [];
  const cache = runtimeCache(machine);
  return {
    verilator: path.join(bin, "verilator"),
    python: path.join(bin, "python"),
    icarus,
    version: installedVersion(prefix, "verilator"),
    cocotbVersion: installedVersion(prefix, "cocotb"),
    env: {
      PATH: [...new Set([bin, ...icarusBin, ...pathFolders(machine)])].join(path.delimiter),
      // Verilator refuses to start when the user's shell points this at another installation.
      VERILATOR_ROOT: path.join(prefix, "share/verilator"),
      // Hardware vendors' set-up scripts point these at Pythons of their own. Empty means unset.
      PYTHONHOME: "",
      PYTHONPATH: "",
      PYTHONNOUSERSITE: "1",
      ...cache.env,
    },
    reads: [prefix, ...(icarus ? [prefixOf(icarus.iverilog)] : [])],
    writes: cache.writes,
  };
}

async function verilatorOnPath(machine: Machine): Promise<{ verilator: string; version: string } | { cause: string }> {
  const verilator = findProgram("verilator", machine);
  if (!verilator) return { cause: "Verify needs Verilator and cocotb, which are not installed." };

  const banner = await probe(verilator, ["--version"], machine);
  const version = /^Verilator (\d+\.\d+)/m.exec(banner.output)?.[1];
  if (!version) return { cause: `${verilator} does not run.` };
  // Verilator's minor version always has three digits, so versions compare as decimals.
  if (Number(version) < Number(OLDEST_VERILATOR)) {
    return { cause: `Verilator ${version} is too old: cocotb 2 needs ${OLDEST_VERILATOR} or later.` };
  }
  if (!findProgram("make", machine)) return { cause: "Verilator needs make, which is missing." };
  return { verilator, version };
}

async function simulationOnPath(
  icarus: Icarus | undefined,
  machine: Machine,
): Promise<{ found: Simulation } | { cause: string }> {
  const search = await verilatorOnPath(machine);
  if ("cause" in search && !icarus) return search;
  const { verilator, version } = "cause" in search ? {} : search;

  const python = await findCocotbPython(machine);
  if (!python) return { cause: "No Python 3.10 or later with cocotb 2 and pytest was found." };

  const cache = runtimeCache(machine);
  const simulators = [verilator, icarus?.iverilog].filter((file) => file !== undefined);
  const binFolders = [python.executable, ...simulators].map((file) => path.dirname(file));
  const { VERILATOR_ROOT } = machine.env;
  return {
    found: {
      verilator,
      icarus,
      python: python.executable,
      version,
      cocotbVersion: python.cocotb,
      env: {
        PATH: [...new Set([...pathFolders(machine), ...binFolders])].join(path.delimiter),
        ...(VERILATOR_ROOT ? { VERILATOR_ROOT } : {}),
        ...cache.env,
      },
      reads: [...new Set([...simulators.map(prefixOf), ...binFolders, ...python.folders])],
      writes: cache.writes,
    },
  };
}

async function findCocotbPython(machine: Machine) {
  // pipx and unactivated virtual environments put cocotb-config on PATH, but not their Python.
  const config = findProgram("cocotb-config", machine);
  const candidates = [
    findProgram("python3", machine),
    config && path.join(path.dirname(realpathSync(config)), "python"),
  ];
  const script = assetPath("src/process/toolchain/templates/describe_python.py");
  for (const python of candidates) {
    if (!python) continue;
    const { output } = await probe(python, [script], machine);
    const line = output.split("\n").find((text) => text.startsWith('{"executable"'));
    const facts = suitablePythonSchema.safeParse(line && JSON.parse(line)).data;
    if (facts) return facts;
  }
  return undefined;
}

/** Without it, each design compiles Verilator's runtime for itself. */
function runtimeCache(machine: Machine): Pick<Simulation, "env" | "writes"> {
  const folder = path.join(cacheFolder(machine), "verilator");
  try {
    mkdirSync(folder, { recursive: true });
  } catch {
    return { env: {}, writes: [] };
  }
  return { env: { BENCH_RUNTIME_CACHE: folder }, writes: [folder] };
}
