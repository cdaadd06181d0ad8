import { existsSync, readFileSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { z } from "zod";
import { assetPath } from "../../workspace/locations";
import { isInside } from "../../workspace/workspace";
import { type EnvironmentSpec, findEnvironment, folderRecipe } from "./conda-environment";
import type { Step } from "./install-step";
import { findProgram, isExecutable, type Machine, namesIn } from "./machine";
import { failureLine, probe } from "./probe";
import { NATIVE_WINDOWS, type Search } from "./search";
import { shellWords } from "./shell-words";

/** Atheris rewrites bytecode, so each Python, by its minor version, needs a release that knows it. */
const ATHERIS: Record<number, string> = { 9: "2.3.0", 10: "2.3.0", 11: "3.0.0", 12: "3.1.0", 13: "3.1.0", 14: "3.1.0" };
const PYTHONS = [
  "python3",
  ...Object.keys(ATHERIS)
    .toReversed()
    .map((minor) => `python3.${minor}`),
];
const SUPPORTED = "Python 3.9 to 3.14";
const ENVIRONMENT_FOLDERS = [".venv", "venv", "env", ".env", ".conda", ".pixi/envs/default"];
const NAME_ANOTHER = "Name another interpreter in the setting faultline.fuzz.python.";

const description = z.object({ executable: z.string(), minor: z.number(), folders: z.array(z.string()) });
/** `folders` hold the installation and its packages. */
type Interpreter = z.infer<typeof description>;

/** What fuzzes Python in one project. Paths are absolute. */
export interface PythonTools extends Interpreter {
  /** The folder that holds the package `atheris`. */
  atheris: string;
}

export interface PythonProject {
  root: string;
  /** Environments are looked for from here up to the root. */
  folder?: string;
  /** The setting `fuzz.python`. */
  chosen?: string;
}

function textOf(file: string): string {
  try {
    return readFileSync(file, "utf8");
  } catch {
    return "";
  }
}

function isEnvironment(folder: string): boolean {
  return ["pyvenv.cfg", "conda-meta"].some((name) => existsSync(path.join(folder, name)));
}

/** Reads an environment from its files. Starting it would run the project's code, outside the sandbox. */
function readEnvironment(prefix: string, executable = path.join(prefix, "bin/python")): Search<Interpreter> {
  const library = path.join(prefix, "lib");
  // conda links python3.1 to python3.10 and later.
  const minors = namesIn(library).flatMap((name) => /^python3\.(\d+)$/.exec(name)?.[1] ?? []);
  if (!isExecutable(executable) || minors.length === 0) {
    const cause = `The environment ${prefix} has no working CPython 3.`;
    return { problem: { cause, fix: "Make it again, or name another in the setting faultline.fuzz.python." } };
  }
  const minor = Math.max(...minors.map(Number));
  const home = /^home\s*=\s*(\/.*\/bin)\s*$/m.exec(textOf(path.join(prefix, "pyvenv.cfg")))?.[1];
  const base = home && existsSync(path.join(home, `../lib/python3.${minor}/os.py`)) ? [path.dirname(home)] : [];
  return {
    found: { executable, minor, folders: [prefix, ...base, path.join(library, `python3.${minor}/site-packages`)] },
  };
}

async function describe(program: string, machine: Machine, env = {}): Promise<Search<Interpreter>> {
  const script = assetPath("src/process/toolchain/templates/describe_python.py");
  const { ok, output } = await probe(program, ["-I", script], machine, env);
  const line = ok ? /^\{.*\}$/m.exec(output)?.[0] : undefined;
  if (line) return { found: description.parse(JSON.parse(line)) };
  const cause = `${program} is no working ${SUPPORTED}: ${failureLine(output)}`;
  return { problem: { cause, fix: NAME_ANOTHER } };
}

function fromSetting(
  chosen: string,
  root: string,
  machine: Machine,
): Search<Interpreter> | Promise<Search<Interpreter>> {
  const named = path.resolve(root, chosen.replace(/^~(?=\/)/, homedir()).replace(/^\$\{workspaceFolder\}/, root));
  if (isEnvironment(named)) return readEnvironment(named);
  const program = chosen.includes("/") ? named : findProgram(chosen, machine);
  const fix = "Correct faultline.fuzz.python: it takes an interpreter, or an environment's folder.";
  if (!program || !isExecutable(program)) return { problem: { cause: `There is no interpreter ${chosen}.`, fix } };
  const prefix = path.resolve(program, "../..");
  if (isEnvironment(prefix)) return readEnvironment(prefix, program);
  if (!isInside(root, realpathSync(program))) return describe(program, machine);
  return {
    problem: { cause: `${chosen} lies in the workspace, and is no part of a virtual or conda environment.`, fix },
  };
}

/** The setting, else the project's own environment, else the one that is active, else a Python on PATH. */
export async function searchInterpreter(machine: Machine, project: PythonProject): Promise<Search<Interpreter>> {
  const { root, folder = root, chosen } = project;
  if (chosen) return fromSetting(chosen, root, machine);
  const folders = [root];
  for (const part of isInside(root, folder) ? path.relative(root, folder).split(path.sep) : [])
    folders.unshift(path.join(folders[0] ?? root, part));
  const own = folders.flatMap((parent) => ENVIRONMENT_FOLDERS.map((name) => path.join(parent, name)));
  const { VIRTUAL_ENV, CONDA_PREFIX } = machine.env;
  // A conda environment need not hold a Python.
  const conda = CONDA_PREFIX && isExecutable(path.join(CONDA_PREFIX, "bin/python")) ? CONDA_PREFIX : undefined;
  const prefix = [...own, VIRTUAL_ENV, conda].find((each) => each && isEnvironment(each));
  if (prefix) return readEnvironment(prefix);

  const pinned = folders.map((parent) =>
    /^\uFEFF?(3\.\d+)(\.\d+)?\s/.exec(`${textOf(path.join(parent, ".python-version"))}\n`),
  );
  const pin = pinned.find(Boolean);
  const tries = [
    ...(pin ? [{ name: `python${pin[1]}`, env: { PYENV_VERSION: `${pin[1]}${pin[2] ?? ""}` } }] : []),
    ...PYTHONS.map((name) => ({ name, env: {} })),
  ];
  let unsuited: Search<Interpreter> | undefined;
  for (const { name, env } of tries) {
    const program = findProgram(name, machine);
    const search = program && (await describe(program, machine, env));
    if (search && "found" in search && search.found.minor in ATHERIS) return search;
    unsuited ??= search || undefined;
  }
  return unsuited ?? { problem: { cause: "Python is not installed.", fix: `Install ${SUPPORTED}.` } };
}

async function missingAtheris(spec: EnvironmentSpec, python: Interpreter, machine: Machine): Promise<Search<never>> {
  const cause = `${spec.contents}, which fuzzes Python, is not installed.`;
  if (machine.platform !== "linux" || process.arch !== "x64") {
    const command = shellWords([python.executable, "-m", "pip", "install", "atheris"]);
    const fix = `PyPI has it built only for Linux on x86-64. Build it with LLVM's clang: CLANG_BIN=PATH_OF_CLANG ${command}`;
    return { problem: { cause, fix } };
  }
  // Any pip can fetch a wheel for another Python, and the project's own may have none.
  for (const command of PYTHONS.flatMap((name) => findProgram(name, machine) ?? [])) {
    if (!(await probe(command, ["-c", "import pip"], machine)).ok) continue;
    const options = ["--quiet", "--no-input", "--no-user", "--no-deps", "--no-compile", "--only-binary=:all:"];
    const fill = (folder: string): Step[] => [
      {
        purpose: `Install ${spec.contents} from PyPI`,
        command,
        args: [
          "-m",
          "pip",
          "install",
          ...options,
          "--python-version",
          `3.${python.minor}`,
          "--target",
          folder,
          ...spec.packages,
        ],
      },
    ];
    return { problem: { cause, needs: { recipes: [folderRecipe(spec, fill, machine)] } } };
  }
  return { problem: { cause: `${cause} Nor is pip, which fetches it.`, needs: { packages: [{ name: "pip" }] } } };
}

/** Finds the project's interpreter, and an Atheris for it: its own, or else the one in Faultline's cache. */
export async function searchPython(machine: Machine, project: PythonProject): Promise<Search<PythonTools>> {
  if (machine.platform === "win32") return { problem: NATIVE_WINDOWS };
  const search = await searchInterpreter(machine, project);
  if ("problem" in search) return search;
  const python = search.found;
  const version = ATHERIS[python.minor];
  if (!version) {
    const cause = `Fuzzing needs ${SUPPORTED}, and ${python.executable} is 3.${python.minor}.`;
    return { problem: { cause, fix: NAME_ANOTHER } };
  }
  const spec: EnvironmentSpec = {
    name: `atheris-3.${python.minor}`,
    contents: `Atheris for Python 3.${python.minor}`,
    packages: [`atheris==${version}`],
    programs: [],
  };
  const atheris = [...python.folders, findEnvironment(spec, machine)].find(
    (folder) => folder && existsSync(path.join(folder, "atheris/__init__.py")),
  );
  return atheris ? { found: { ...python, atheris } } : missingAtheris(spec, python, machine);
}

/** For `doctor`. */
export async function checkPython(machine: Machine, root: string): Promise<Search<string>> {
  const search = await searchPython(machine, { root });
  if ("problem" in search) return search;
  const { executable, minor, atheris } = search.found;
  const found = `Python 3.${minor} (${executable}) with Atheris`;
  // What lies in the project runs only in the sandbox.
  if (isInside(root, executable)) return { found };
  const trial = await probe(
    executable,
    ["-I", "-B", "-c", "import sys; sys.path += sys.argv[1:]; import atheris", atheris],
    machine,
  );
  if (trial.ok) return { found };
  const cause = `Atheris does not load in ${executable}: ${failureLine(trial.output)}`;
  return { problem: { cause, fix: `Delete ${path.join(atheris, "atheris")}, or uninstall it, and try again.` } };
}
