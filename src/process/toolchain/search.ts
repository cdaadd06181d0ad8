import { UserError } from "../../protocol/errors";
import type { EnvironmentSpec } from "./conda-environment";
import type { Recipe } from "./install-step";
import type { Machine } from "./machine";
import { manualInstallAdvice, type SystemPackage } from "./system-packages";

const DOCTOR = "`faultline doctor --install` (Check Toolchain in the editor)";

/** What would have to be installed. */
export interface Needs {
  packages?: SystemPackage[];
  environments?: EnvironmentSpec[];
  /** What comes from elsewhere, as from npm. */
  recipes?: Recipe[];
}

/** Why a toolchain cannot be used: either installing mends it, or the user has to act. */
export type Problem = { cause: string } & ({ needs: Needs } | { fix: string });

/** The outcome of looking for a toolchain. */
export type Search<Toolchain> = { found: Toolchain } | { problem: Problem };

/** Fuzzing and simulation need a POSIX system. */
export const NATIVE_WINDOWS: Problem = {
  cause: "Fuzz and Verify do not run on native Windows.",
  fix: "Open the folder in WSL.",
};

/** The cause of a problem and how to mend it, for the user. */
export function describeProblem(problem: Problem, machine: Machine): string {
  return `${problem.cause.replace(/\.?$/, ".")} ${fixFor(problem, machine)}`;
}

function fixFor(problem: Problem, machine: Machine): string {
  if ("fix" in problem) return problem.fix;
  const { packages = [], environments = [] } = problem.needs;
  if (packages.length === 0) return `Run ${DOCTOR}.`;
  const manual = manualInstallAdvice(packages, machine);
  if (!manual.automatic) return `First ${manual.text}, then run ${DOCTOR}.`;
  return environments.length > 0 ? `Run ${DOCTOR}.` : `Run ${DOCTOR}, or ${manual.text}.`;
}

/** The toolchain, or the error that tells the user how to get it. */
export function toolchainOrThrow<Toolchain>(search: Search<Toolchain>, machine: Machine): Toolchain {
  if ("found" in search) return search.found;
  throw new UserError(describeProblem(search.problem, machine), { action: "doctor" });
}
