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

/** Verilator, and a Python that has cocotb 2 and pytest. Paths are absolute. */
export interface Simulation {
  verilator: string;
  python: string;
  /** Verilator's version. */
  version: string;
  cocotbVersion: string;
  /** Variables that make these programs, make and the C++ compiler work with no activation. */
  env: Record<string, string>;
  /** Folders that a sandbox must be able to read to run these programs. */
  reads: string[];
  /** The compiler cache, which exists. Builds write to it; tests have no reason to. */
  writes: string[];
}

/** What describe_python.py says of a Python that is good enough. */
const suitablePythonSchema = z.object({
  executable: z.string(),
  minor: z.number().min(10),
  cocotb: z.string().startsWith("2."),
  pytest: z.string(),
  folders: z.array(z.string()),
});

/** Finds the simulation tools. Throws a UserError that says how to install them. */
export async function findSimulation(): Promise<Simulation> {
  const machine = thisMachine();
  return toolchainOrThrow(await searchSimulation(machine), machine);
}

/** Takes Faultline's own environment, which costs no process to find, or else the user's tools. */
export async function searchSimulation(machine: Machine): Promise<Search<Simulation>> {
  if (machine.platform === "win32") return { problem: NATIVE_WINDOWS };
  const prefix = findEnvironment(SIMULATION_ENVIRONMENT, machine);
  if (prefix) return { found: ownSimulation(prefix, machine) };

  const result = await simulationOnPath(machine);
  if ("found" in result) return result;

  const cache = cacheFolder(machine);
  if (/\s/.test(cache)) {
    const cause = `${result.cause} Verilator cannot run from ${cache}, whose path has a space.`;
    const fix = "Set XDG_CACHE_HOME to a folder with no space, then run `faultline doctor --install`.";
    return { problem: { cause, fix } };
  }
  return { problem: { cause: result.cause, needs: await environmentNeeds(SIMULATION_ENVIRONMENT, machine) } };
}

function ownSimulation(prefix: string, machine: Machine): Simulation {
  const bin = path.join(prefix, "bin");
  const records = namesIn(path.join(prefix, "conda-meta"));
  const versionOf = (name: string) =>
    records.find((record) => new RegExp(`^${name}-\\d`).test(record))?.split("-")[1] ?? "unknown";
  const cache = compilerCache(machine);
  return {
    verilator: path.join(bin, "verilator"),
    python: path.join(bin, "python"),
    version: versionOf("verilator"),
    cocotbVersion: versionOf("cocotb"),
    env: {
      PATH: [bin, ...pathFolders(machine)].join(path.delimiter),
      // Verilator refuses to start when the user's shell points this at another installation.
      VERILATOR_ROOT: path.join(prefix, "share/verilator"),
      // Hardware vendors' set-up scripts point these at Pythons of their own. Empty means unset.
      PYTHONHOME: "",
      PYTHONPATH: "",
      PYTHONNOUSERSITE: "1",
      ...cache.env,
    },
    reads: [prefix],
    writes: cache.writes,
  };
}

async function simulationOnPath(machine: Machine): Promise<{ found: Simulation } | { cause: string }> {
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

  const python = await findCocotbPython(machine);
  if (!python) return { cause: "No Python 3.10 or later with cocotb 2 and pytest was found." };

  const ccache = findProgram("ccache", machine);
  const cache = ccache ? compilerCache(machine) : { env: {}, writes: [] };
  const programs = [python.executable, verilator, ...(ccache ? [ccache] : [])];
  const binFolders = programs.map((file) => path.dirname(file));
  const verilatorPrefix = path.resolve(realpathSync(verilator), "../..");
  const { VERILATOR_ROOT } = machine.env;
  return {
    found: {
      verilator,
      python: python.executable,
      version,
      cocotbVersion: python.cocotb,
      env: {
        PATH: [...new Set([...pathFolders(machine), ...binFolders])].join(path.delimiter),
        ...(VERILATOR_ROOT ? { VERILATOR_ROOT } : {}),
        ...cache.env,
      },
      reads: [...new Set([verilatorPrefix, ...binFolders, ...python.folders])],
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

/** Without ccache, every edit to a design compiles Verilator's runtime again. */
function compilerCache(machine: Machine): Pick<Simulation, "env" | "writes"> {
  const folder = path.join(cacheFolder(machine), "ccache");
  try {
    mkdirSync(folder, { recursive: true });
  } catch {
    return { env: {}, writes: [] };
  }
  return { env: { OBJCACHE: "ccache", CCACHE_DIR: folder, CCACHE_MAXSIZE: "2G" }, writes: [folder] };
}
