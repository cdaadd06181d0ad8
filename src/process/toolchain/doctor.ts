import type { ToolCheck, ToolchainReport } from "../../protocol/toolchain";
import { findSandbox } from "../sandbox";
import { searchClang } from "./clang";
import { commandLine, followRecipes, type InstallOptions, planInstall } from "./install";
import { checkJavaScript } from "./javascript";
import { fileNamesNear, findProgram, type Machine, thisMachine } from "./machine";
import { checkPython } from "./python";
import { describeProblem, type Needs, type Search } from "./search";
import { ICARUS_ENVIRONMENT, SIMULATION_ENVIRONMENT, searchSimulation } from "./simulation";
import { tryClang, trySimulation } from "./trials";

/** A new clang can turn out to lack a part that could not be named before it was there. */
const INSTALL_ROUNDS = 2;

/** A tool that works may still lack a part that is worth installing. */
type Examined = Search<string> & { wants?: Needs };

type Check = Pick<ToolCheck, "id" | "title" | "optional"> & { run: (machine: Machine) => Promise<Examined> };

const CHECKS: Check[] = [
  { id: "clang", title: "Fuzzing", run: checkClang },
  { id: "simulation", title: "Simulation", run: checkSimulation },
  { id: "sandbox", title: "Sandbox", run: checkSandbox },
];

/** Engines that only a project with such `files` needs. */
const LANGUAGE_CHECKS: (Omit<Check, "run"> & {
  files: RegExp;
  run: (machine: Machine, project: string) => Promise<Examined>;
})[] = [
  { id: "javascript", title: "Fuzzing JavaScript and TypeScript", files: /\.[cm]?[jt]s$/, run: checkJavaScript },
  { id: "python", title: "Fuzzing Python", files: /\.py$/, run: checkPython },
];

function checksFor(project: string | undefined): Check[] {
  if (project === undefined) return CHECKS;
  const names = fileNamesNear(project);
  const languages = LANGUAGE_CHECKS.map(({ files, run, ...check }) => ({
    ...check,
    ...(!names.some((name) => files.test(name)) && { optional: true }),
    run: (machine: Machine) => run(machine, project),
  }));
  return [...CHECKS, ...languages];
}

/**
 * Tries every tool for real, and plans how to install what is missing. Changes nothing.
 * With a `project` folder, that includes the engines for its languages.
 */
export async function checkToolchain(machine = thisMachine(), project?: string): Promise<ToolchainReport> {
  return (await examine(machine, project)).report;
}

/**
 * Installs what is missing, saying what it does, and reports on the result.
 * A step that fails is logged and leaves its check failed. Only cancelling throws.
 */
export async function installToolchain(
  options: InstallOptions,
  machine = thisMachine(),
  project?: string,
): Promise<ToolchainReport> {
  let { report, recipes } = await examine(machine, project);
  for (let round = 0; round < INSTALL_ROUNDS && recipes.length > 0; round++) {
    const before = JSON.stringify(report.checks);
    const succeeded = await followRecipes(recipes, options, machine);
    ({ report, recipes } = await examine(machine, project));
    if (!succeeded || JSON.stringify(report.checks) === before) break;
  }
  return report;
}

async function examine(machine: Machine, project: string | undefined) {
  const needs: Required<Needs> = { packages: [], environments: [], recipes: [] };
  const results = await Promise.all(
    checksFor(project).map(async ({ run, ...check }) => ({ ...check, result: await run(machine) })),
  );
  const checks = results.map(({ id, title, optional, result }): ToolCheck => {
    if (optional && "problem" in result) {
      return { id, title, ok: false, optional, detail: `Not needed in this folder. ${result.problem.cause}` };
    }
    const lacking = "problem" in result && "needs" in result.problem ? [result.problem.needs] : [];
    for (const each of [...lacking, result.wants]) {
      needs.packages.push(...(each?.packages ?? []));
      needs.environments.push(...(each?.environments ?? []));
      needs.recipes.push(...(each?.recipes ?? []));
    }
    if ("found" in result) return { id, title, ok: true, detail: result.found };
    return { id, title, ok: false, detail: describeProblem(result.problem, machine) };
  });

  const recipes = await planInstall(needs, machine);
  const plan = recipes
    .flatMap((recipe) => recipe.steps)
    .map((step) => ({
      purpose: step.purpose,
      command: commandLine(step),
      needsTerminal: step.needsTerminal ?? false,
    }));
  return { report: { ok: checks.every((check) => check.ok || check.optional), checks, plan }, recipes };
}

async function checkClang(machine: Machine): Promise<Search<string>> {
  const search = await searchClang(machine);
  if ("problem" in search) return search;
  const clang = search.found;
  const problem = await tryClang(clang, machine);
  if (problem) return { problem };
  return { found: `clang ${clang.version} (${clang.clang}) with libFuzzer, ASan and llvm-cov` };
}

async function checkSimulation(machine: Machine): Promise<Examined> {
  const search = await searchSimulation(machine);
  if ("problem" in search) {
    // Icarus is of no use alone, so it comes only along with the rest.
    return { ...search, wants: { environments: "needs" in search.problem ? [ICARUS_ENVIRONMENT] : [] } };
  }
  const { version, verilator, icarus, cocotbVersion } = search.found;
  const problem = await trySimulation(search.found, machine);
  if (problem) return { problem };
  const simulators = [
    verilator && `Verilator ${version} (${verilator})`,
    icarus && `Icarus ${icarus.version} (${icarus.iverilog})`,
  ];
  const found = `${simulators.filter(Boolean).join(" and ")} with cocotb ${cocotbVersion} and pytest`;
  if (verilator && icarus) return { found };
  const lack = verilator ? "Icarus, there is no four-state simulation" : "Verilator, there is no coverage or mutation";
  const wants = { environments: [verilator ? ICARUS_ENVIRONMENT : SIMULATION_ENVIRONMENT] };
  return { found: `${found}. Without ${lack}`, wants };
}

async function checkSandbox(machine: Machine): Promise<Search<string>> {
  const effect = "Harnesses and testbenches run without a sandbox";
  if (machine.platform !== "linux") {
    return { problem: { cause: `${effect}: there is one only on Linux.`, fix: "Run only code that you trust." } };
  }
  if (!findProgram("bwrap", machine)) {
    const cause = `${effect}: bubblewrap is not installed.`;
    return { problem: { cause, needs: { packages: [{ name: "bubblewrap" }] } } };
  }
  const bwrap = await findSandbox();
  if (bwrap) return { found: `bubblewrap (${bwrap})` };
  const cause = `${effect}: bubblewrap may not create namespaces here.`;
  const fix =
    "Ask the owner of the container or machine to allow user namespaces (on Ubuntu, by an AppArmor profile for bwrap).";
  return { problem: { cause, fix } };
}
