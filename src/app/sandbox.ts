import path from "node:path";
import { z } from "zod";
import { findSandbox, NO_SANDBOX, type Sandbox } from "../process/sandbox";
import { surveyWorkspace, type WorkspaceSurvey } from "../process/sandbox/confinement";
import { UserError } from "../protocol/errors";
import type { Host } from "../protocol/host";
import { parseSettings } from "../protocol/settings";
import { hashOf } from "../workspace/hash";
import { homeFolder } from "../workspace/locations";
import { readStored, writeStored } from "../workspace/stored-files";
import type { Workspace } from "../workspace/workspace";

const CONSENT = { version: 1, schema: z.object({ root: z.string(), withoutSandbox: z.boolean() }) };

interface Place {
  host: Host;
  workspace: Workspace;
}

export interface SandboxOptions {
  /** Whether a model may see what the run's programs print. */
  forModel: boolean;
  /** Puts off any question until the first program starts, for a run that may start none. */
  lazy?: boolean;
  signal: AbortSignal;
  notify?(text: string): void;
}

/** Asks once for each workspace. The answer is kept where no repository can supply it. */
async function askToRunUnconfined({ host, workspace: { root } }: Place, options: SandboxOptions): Promise<void> {
  const file = path.join(homeFolder(), "consent", `${hashOf(root)}.json`);
  if (!(await readStored(file, CONSENT))?.withoutSandbox) {
    const { answer } = await host.approve(
      {
        kind: "review",
        title: "Run without a sandbox?",
        detail: `No sandbox works on this machine. Code from ${root}, and any that a model writes for it, would run with your own rights: your files and the network. Faultline remembers a yes for this workspace.`,
      },
      options.signal,
    );
    if (answer !== "approved") throw new UserError(NO_SANDBOX, { action: "doctor" });
    await writeStored(file, CONSENT, { root, withoutSandbox: true });
  }
  options.notify?.("No sandbox works on this machine, so code runs with your own rights, as you allowed.");
}

/**
 * The sandbox for one run, to pass to `runProcess`. Rejects if none works and the user does not agree to go without.
 * That of an untrusted workspace starts nothing.
 */
export async function chooseSandbox(place: Place, options: SandboxOptions): Promise<Sandbox> {
  if (!place.host.trusted()) {
    const refuse = () => Promise.reject(new UserError("This runs the workspace's code. Trust the workspace first."));
    return { survey: refuse, allowUnconfined: refuse };
  }
  if (!parseSettings(place.host.settings()).sandbox) return false;
  let survey: Promise<WorkspaceSurvey> | undefined;
  let allowed: Promise<void> | undefined;
  const sandbox = {
    survey: () => (survey ??= surveyWorkspace(place.workspace, options.forModel)),
    allowUnconfined: () => (allowed ??= askToRunUnconfined(place, options)),
  };
  if (!options.lazy && !(await findSandbox())) await sandbox.allowUnconfined();
  return sandbox;
}
