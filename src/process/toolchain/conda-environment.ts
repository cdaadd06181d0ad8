/**
 * Environments from conda-forge, in the user's cache.
 *
 * An environment has its own path written into its files, so it cannot be filled elsewhere and
 * renamed. Instead every attempt gets a new folder, and a marker file written last makes it count.
 * Interrupted and concurrent installs therefore need no lock.
 */

import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { rm, stat } from "node:fs/promises";
import path from "node:path";
import { hashOf } from "../../workspace/hash";
import { assetPath } from "../../workspace/locations";
import type { Recipe, Step } from "./install-step";
import { cacheFolder, findProgram, isExecutable, type Machine, namesIn } from "./machine";
import { probe } from "./probe";
import { findPackageManager, type SystemPackage } from "./system-packages";

const MARKER = "faultline-complete-v1";
const ABANDONED_AFTER_MS = 24 * 60 * 60 * 1000;

/** The conda project's installer library: its last release that also runs on Python 3.8 and 3.9. */
const RATTLER = "py-rattler==0.25.0";
const CAN_FETCH_RATTLER = "import pip, sys; sys.exit(sys.version_info < (3, 8))";

/** On enterprise Linux, `python3` is often too old and a newer one has a suffix. */
const PYTHONS = ["python3", ...[13, 12, 11, 10, 9, 8].map((minor) => `python3.${minor}`)];

/** An environment, by what goes into it. Changing `packages` names a new environment. */
export interface EnvironmentSpec {
  name: string;
  /** What it holds, in words for the user. */
  contents: string;
  packages: string[];
  /** Programs in its `bin`. If a cache cleaner has taken one, the environment is installed again. */
  programs: string[];
  /** A folder of Python code to compile once now, since Python cannot keep bytecode from inside the sandbox. */
  precompile?: string;
}

/** What can create an environment: a conda client, or a Python whose pip can fetch rattler. */
export type Installer = { client: string } | { python: string };

/** The folder of a completely installed environment. */
export function findEnvironment(spec: EnvironmentSpec, machine: Machine): string | undefined {
  const parent = environmentsFolder(machine);
  return namesIn(parent)
    .filter((name) => name.startsWith(folderPrefix(spec)))
    .map((name) => path.join(parent, name))
    .find(
      (folder) =>
        existsSync(path.join(folder, MARKER)) &&
        spec.programs.every((program) => isExecutable(path.join(folder, "bin", program))),
    );
}

/** The installer that this machine already has. */
export async function findInstaller(machine: Machine): Promise<Installer | undefined> {
  // Shell set-up often leaves a client as a function, with only these variables naming its file.
  const client = [
    findProgram("micromamba", machine),
    machine.env.MAMBA_EXE,
    findProgram("mamba", machine),
    findProgram("conda", machine),
    machine.env.CONDA_EXE,
  ].find((file) => file !== undefined && isExecutable(file));
  if (client) return { client };

  for (const name of PYTHONS) {
    const python = findProgram(name, machine);
    if (python && (await probe(python, ["-c", CAN_FETCH_RATTLER], machine)).ok) return { python };
  }
  return undefined;
}

/** The environment, and the system package for an installer if there is none. */
export async function environmentNeeds(spec: EnvironmentSpec, machine: Machine) {
  const packages: SystemPackage[] = (await findInstaller(machine)) ? [] : [installerPackage(machine)];
  return { packages, environments: [spec] };
}

/** Homebrew has micromamba. Few Linux distributions do, but all have pip. */
export function installerPackage(machine: Machine): SystemPackage {
  return { name: findPackageManager(machine)?.program === "brew" ? "micromamba" : "pip" };
}

/** The installer that `installerPackage` will bring. */
export function installerToCome(machine: Machine): Installer {
  const manager = findPackageManager(machine);
  const folder = path.dirname(manager?.path ?? "");
  return manager?.program === "brew"
    ? { client: path.join(folder, "micromamba") }
    : { python: path.join(folder, "python3") };
}

/** The commands that fill a new folder for `spec`, so that `findEnvironment` finds it. They also work when typed by hand. */
export function folderRecipe(spec: EnvironmentSpec, fill: (folder: string) => Step[], machine: Machine): Recipe {
  const attempt = randomBytes(3).toString("hex");
  const folder = path.join(environmentsFolder(machine), folderPrefix(spec) + attempt);
  const finish: Step = {
    purpose: "Mark the installation as complete",
    command: "touch",
    args: [path.join(folder, MARKER)],
  };
  return { folder, steps: [...fill(folder), finish] };
}

/** The commands that create an environment from conda-forge. */
export function environmentRecipe(spec: EnvironmentSpec, installer: Installer, machine: Machine): Recipe {
  const fill = (folder: string): Step[] => {
    const steps = creationSteps(spec, installer, folder);
    if (spec.precompile) {
      steps.push({
        purpose: "Compile the Python packages",
        command: path.join(folder, "bin/python"),
        args: ["-I", "-m", "compileall", "-qq", "-j0", path.join(folder, spec.precompile)],
        mayFail: true,
      });
    }
    return steps;
  };
  return folderRecipe(spec, fill, machine);
}

/** Frees the space of installs that were killed. A recent folder may still be in the making. */
export async function removeAbandonedEnvironments(machine: Machine): Promise<void> {
  const parent = environmentsFolder(machine);
  for (const name of namesIn(parent)) {
    const folder = path.join(parent, name);
    if (namesIn(folder).some((entry) => entry.startsWith("faultline-complete"))) continue;
    const changed = (await stat(folder).catch(() => undefined))?.mtimeMs ?? Date.now();
    if (Date.now() - changed > ABANDONED_AFTER_MS) await rm(folder, { recursive: true, force: true });
  }
}

function creationSteps(spec: EnvironmentSpec, installer: Installer, folder: string): Step[] {
  const purpose = `Install ${spec.contents} from conda-forge`;
  if ("client" in installer) {
    const channel = ["--override-channels", "--channel", "conda-forge"];
    const args = ["create", "--yes", "--quiet", "--prefix", folder, ...channel, ...spec.packages];
    return [{ purpose, command: installer.client, args }];
  }

  const library = path.join(folder, "installer");
  const script = assetPath("src/process/toolchain/templates/create_environment.py");
  const pipOptions = ["--quiet", "--no-input", "--no-user", "--only-binary=:all:"];
  return [
    {
      purpose: "Fetch py-rattler, the conda project's installer, from PyPI",
      command: installer.python,
      args: ["-m", "pip", "install", ...pipOptions, "--target", library, RATTLER],
    },
    { purpose, command: installer.python, args: ["-I", script, library, folder, ...spec.packages] },
  ];
}

function environmentsFolder(machine: Machine): string {
  return path.join(cacheFolder(machine), "environments");
}

function folderPrefix(spec: EnvironmentSpec): string {
  const digest = hashOf(spec.packages.join("\n"));
  return `${spec.name}-${digest.slice(0, 8)}-`;
}
