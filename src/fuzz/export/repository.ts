import path from "node:path";
import { runProcess } from "../../process/run";
import { UserError } from "../../protocol/errors";
import type { RunContext } from "../../run/context";

const GIT_TIMEOUT_MS = 10_000;

export interface Repository {
  /** Of its folder under `$SRC`. */
  name: string;
  /** Where anyone can clone it from. */
  url: string | undefined;
  /** The workspace's path within it, or empty. */
  folder: string;
}

/** A remote as anyone can clone it: over HTTPS, and with no user or token. Undefined for a folder on this machine. */
export function publicUrl(remote: string): string | undefined {
  const withScheme = remote.trim().replace(/^(?:[^@/:]+@)?([^@/:]{2,}):(?!\/\/)\/?/, "ssh://$1/");
  if (!/^(?:https?|ssh|git):\/\//.test(withScheme) || !URL.canParse(withScheme)) return undefined;
  const { protocol, host, hostname, pathname } = new URL(withScheme);
  return protocol === "ssh:" ? `https://${hostname}${pathname}` : `${protocol}//${host}${pathname}`;
}

async function git({ workspace: { root }, signal }: RunContext, ...args: string[]): Promise<string> {
  const spec = { command: "git", args, cwd: root, timeoutMs: GIT_TIMEOUT_MS, signal, reads: [root], writes: [] };
  // A workspace need not be a repository, nor the machine have git.
  const result = await runProcess(spec).catch(() => signal.throwIfAborted());
  return result?.exitCode === 0 ? result.stdout.trim() : "";
}

export async function findRepository(run: RunContext, given: string | undefined): Promise<Repository> {
  const url = publicUrl(given ?? (await git(run, "config", "--get", "remote.origin.url")));
  if (given !== undefined && !url)
    throw new UserError("--repo is not a URL that can be cloned. Give one such as https://example.com/me/project.git.");
  const name = path.basename(url ?? run.workspace.root, ".git").replace(/[^\w.-]+/g, "_");
  return {
    name: name.replace(/^[._-]+/, "") || "project",
    url,
    folder: (await git(run, "rev-parse", "--show-prefix")).replace(/\/$/, ""),
  };
}
