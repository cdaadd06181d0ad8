import { existsSync, mkdirSync } from "node:fs";
import path from "node:path";
import { UserError } from "../../protocol/errors";
import type { Launch } from "../launch";
import { type Limits, withKernelLimits } from "../limits";
import { probeBubblewrap } from "./bubblewrap";
import type { Confinement, WorkspaceSurvey } from "./confinement";
import { probeSeatbelt } from "./seatbelt";
import { type Access, type Backend, viewOf } from "./view";

/**
 * A run's sandbox. `false` is none. With `true`, the workspace is taken to be the one whose `.faultline/` the
 * program works in, and only the secrets at its top are hidden.
 */
export type Sandbox = boolean | Confinement;

export const NO_SANDBOX =
  "No sandbox works on this machine, so this code would run with your own rights. `faultline doctor` (Check Toolchain in the editor) says how to get one. To go on without, pass --no-sandbox, or turn off faultline.sandbox.";

let probed: Promise<Backend | undefined> | undefined;

async function findBackend(): Promise<Backend | undefined> {
  probed ??= process.platform === "darwin" ? probeSeatbelt() : probeBubblewrap();
  const found = await probed;
  // Only success is remembered, since the user may install it next.
  if (!found) probed = undefined;
  return found;
}

/** The path of a sandbox program that works here. Containers and some distributions forbid what it needs. */
export async function findSandbox(): Promise<string | undefined> {
  return (await findBackend())?.program;
}

function impliedWorkspace({ cwd, writes }: Access): WorkspaceSurvey {
  const parts = [cwd, ...writes].map((file) => file.split(`${path.sep}.faultline${path.sep}`));
  return { roots: parts.flatMap(([root, inside]) => (root && inside ? [root] : [])), withheld: [], linked: [] };
}

/** The command line that runs a program in the sandbox. Where none works, it runs outside only with consent. */
export async function confine(access: Access, sandbox: true | Confinement, limits: Limits): Promise<Launch> {
  const plain = { command: access.program, args: access.args };
  const backend = await findBackend();
  if (!backend) {
    if (sandbox === true) throw new UserError(NO_SANDBOX, { action: "doctor" });
    await sandbox.allowUnconfined();
    return withKernelLimits(plain, limits, { ownUser: false });
  }
  for (const folder of access.writes) if (!existsSync(folder)) mkdirSync(folder, { recursive: true });
  const view = viewOf(access, sandbox === true ? impliedWorkspace(access) : await sandbox.survey());
  return backend.wrap(withKernelLimits(plain, limits, backend), view, access);
}
