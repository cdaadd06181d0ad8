import { rm } from "node:fs/promises";
import { messageOf } from "../../protocol/errors";
import {
  environmentRecipe,
  findEnvironment,
  findInstaller,
  installerPackage,
  installerToCome,
  removeAbandonedEnvironments,
} from "./conda-environment";
import type { Recipe, Step } from "./install-step";
import type { Machine } from "./machine";
import { runStep } from "./run-step";
import type { Needs } from "./search";
import { shellWords } from "./shell-words";
import { packagesRecipe } from "./system-packages";

/** How an installation talks to the user. */
export interface InstallOptions {
  /** Receives each command before it runs, and then its output, a line at a time. */
  log: (line: string) => void;
  signal?: AbortSignal;
  /** True when this process has a terminal on which sudo may ask for a password. */
  terminal?: boolean;
}

/** The recipes that meet the needs, system packages first. What cannot be installed is left out. */
export async function planInstall(needs: Needs, machine: Machine): Promise<Recipe[]> {
  const packages = [...(needs.packages ?? [])];
  const environments = (needs.environments ?? []).filter((spec) => !findEnvironment(spec, machine));

  let installer = environments.length > 0 ? await findInstaller(machine) : undefined;
  const lacksInstaller = environments.length > 0 && !installer;
  if (lacksInstaller) packages.push(installerPackage(machine));

  const system = await packagesRecipe(packages, machine);
  if (lacksInstaller && system) installer = installerToCome(machine);

  const after = lacksInstaller ? system : undefined;
  const recipes = system ? [system] : [];
  for (const spec of environments) {
    if (installer) recipes.push({ ...environmentRecipe(spec, installer, machine), after });
  }
  return [...recipes, ...(needs.recipes ?? [])];
}

/** Follows every recipe that can be, even after one has failed, and says whether all succeeded. */
export async function followRecipes(recipes: Recipe[], options: InstallOptions, machine: Machine): Promise<boolean> {
  await removeAbandonedEnvironments(machine);
  const succeeded = new Set<Recipe>();
  for (const recipe of recipes) {
    if (recipe.after && !succeeded.has(recipe.after)) continue;
    if (await followRecipe(recipe, options, machine)) succeeded.add(recipe);
  }
  return succeeded.size === recipes.length;
}

/** A step as the user would type it. */
export function commandLine(step: Step): string {
  return shellWords([step.command, ...step.args]);
}

async function followRecipe(recipe: Recipe, options: InstallOptions, machine: Machine): Promise<boolean> {
  if (!options.terminal && recipe.steps.some((step) => step.needsTerminal)) {
    options.log("sudo needs a password, and there is no terminal to ask on. Run this in one:");
    for (const step of recipe.steps) options.log(`  ${commandLine(step)}`);
    return false;
  }

  let complete = false;
  try {
    for (const step of recipe.steps) {
      if (!(await followStep(step, options, machine)) && !step.mayFail) return false;
    }
    complete = true;
    return true;
  } finally {
    if (recipe.folder && !complete) await rm(recipe.folder, { recursive: true, force: true });
  }
}

async function followStep(step: Step, options: InstallOptions, machine: Machine): Promise<boolean> {
  const { log, signal } = options;
  signal?.throwIfAborted();
  log(`${step.purpose}:`);
  log(`  $ ${commandLine(step)}`);
  try {
    const onLine = (line: string) => log(`  ${line}`);
    const { exitCode, timedOut } = await runStep(step, { onLine, signal }, machine);
    signal?.throwIfAborted();
    if (exitCode === 0) return true;
    log(timedOut ? "It took over an hour and was stopped." : `It failed (exit ${exitCode ?? "by a signal"}).`);
  } catch (error) {
    signal?.throwIfAborted();
    log(messageOf(error));
  }
  return false;
}
