import { UserError } from "../../protocol/errors";
import type { Host } from "../../protocol/host";
import { commandLine, followRecipes, planInstall } from "./install";
import { type Machine, thisMachine } from "./machine";
import { type Search, toolchainOrThrow } from "./search";

/** An interpreter may have to come before the engine that is installed with it. */
const ROUNDS = 3;
const LOG_LINES = 12;

interface Asker {
  host: Pick<Host, "approve">;
  signal: AbortSignal;
  /** Told what is being installed, once the user has agreed. */
  onInstall?(purpose: string): void;
}

/** Runs that start together ask one after the other, so that only the first has anything to ask. */
let turn: Promise<unknown> = Promise.resolve();

async function install<Toolchain>(search: () => Promise<Search<Toolchain>>, asker: Asker, machine: Machine) {
  const { host, signal } = asker;
  let result = await search();
  for (let round = 0; round < ROUNDS && "problem" in result && "needs" in result.problem; round++) {
    const recipes = await planInstall(result.problem.needs, machine);
    const steps = recipes.flatMap((recipe) => recipe.steps);
    // System packages are for `doctor`, which has a terminal for sudo.
    if (steps.length === 0 || steps.some((step) => step.changesSystem)) break;
    const title = `${result.problem.cause} Install it into Faultline's cache?`;
    const detail = steps.map((step) => `${step.purpose}:\n${commandLine(step)}`).join("\n\n");
    if ((await host.approve({ kind: "download", title, detail }, signal)).answer !== "approved") break;

    asker.onInstall?.(recipes.map((recipe) => recipe.steps[0]?.purpose).join(". "));
    const lines: string[] = [];
    if (!(await followRecipes(recipes, { log: (line) => lines.push(line), signal }, machine))) {
      const advice = "Check the network and the registry's settings, then run `faultline doctor --install`.";
      throw new UserError(`The installation failed. ${advice}\n${lines.slice(-LOG_LINES).join("\n")}`);
    }
    result = await search();
  }
  return toolchainOrThrow(result, machine);
}

/** A toolchain that lives in Faultline's cache. If it is missing, the user is shown the commands and asked. */
export async function ensureInstalled<Toolchain>(
  search: () => Promise<Search<Toolchain>>,
  asker: Asker,
  machine = thisMachine(),
): Promise<Toolchain> {
  const first = await search();
  if ("found" in first) return first.found;
  const installed = turn.then(() => install(search, asker, machine));
  turn = installed.catch(() => undefined);
  return installed;
}
