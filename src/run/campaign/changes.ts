import path from "node:path";
import { runProcess } from "../../process/run";
import { UserError } from "../../protocol/errors";
import { isInside } from "../../workspace/workspace";
import type { RunContext } from "../context";

const TIMEOUT_MS = 5 * 60_000;
const OUTPUT_LIMIT = 64 * 1024 * 1024;
const DEEPEN =
  "Fetch the history with `git fetch --unshallow`, or in GitHub Actions set `fetch-depth: 0` on the checkout.";

/** Lines of today's file. Where lines were only removed, `last` is the one before the gap and `first` the one after. */
export interface LineRange {
  first: number;
  last: number;
}

/** The changed lines of each file, by its path in the workspace. */
export type Changes = Map<string, LineRange[]>;

const WHOLE_FILE: LineRange[] = [{ first: 1, last: Number.MAX_SAFE_INTEGER }];

type Git = (...args: string[]) => Promise<{ ok: boolean; text: string; complaint: string }>;

function gitIn(cwd: string, signal: AbortSignal): Git {
  return async (...args) => {
    const { exitCode, stdout, stderr } = await runProcess({
      command: "git",
      args: ["--literal-pathspecs", "--no-optional-locks", "-c", "core.fsmonitor=false", ...args],
      cwd,
      // Its messages are read, and GIT_DIFF_OPTS would override the lines of context.
      env: { LC_ALL: "C", GIT_DIFF_OPTS: undefined },
      timeoutMs: TIMEOUT_MS,
      outputLimit: OUTPUT_LIMIT,
      signal,
      reads: [cwd],
      writes: [],
    });
    return { ok: exitCode === 0, text: stdout, complaint: stderr.trim().replace(/\s+/g, " ") };
  };
}

/** The commit at which today's work left `ref`, so that what others have added to it since is no change of ours. */
async function forkPoint(git: Git, root: string, ref: string): Promise<string> {
  const shallow = await git("rev-parse", "--is-shallow-repository");
  if (/not a git repository/.test(shallow.complaint))
    throw new UserError(`${root} is not in a git repository, so nothing tells what changed. Work on the whole folder.`);
  if (!shallow.ok) throw new UserError(`git cannot read the repository at ${root}: ${shallow.complaint}`);
  const isShallow = shallow.text.trim() === "true";

  const commit = await git("rev-parse", "--verify", "--quiet", "--end-of-options", `${ref}^{commit}`);
  if (!commit.ok || !/^[\da-f]+\s*$/.test(commit.text)) {
    if (isShallow) throw new UserError(`This clone is shallow, and has no commit "${ref}". ${DEEPEN}`);
    if (!(await git("rev-parse", "--verify", "--quiet", "HEAD")).ok)
      throw new UserError("This repository has no commit to compare with. Commit first, or work on the whole folder.");
    throw new UserError(
      `git knows no commit "${ref}". Name one branch, tag or commit, such as HEAD or origin/main, and fetch it if it is another's.`,
    );
  }
  const base = await git("merge-base", commit.text.trim(), "HEAD");
  if (base.ok) return base.text.trim();
  if (isShallow) throw new UserError(`This clone is too shallow to show where HEAD left "${ref}". ${DEEPEN}`);
  throw new UserError(`"${ref}" shares no history with HEAD. Name a commit that this branch started from.`);
}

/** The lines that a diff with no context changes. A file that git takes for binary, as it does UTF-16, changes whole. */
function changedLines(diff: string): LineRange[] {
  if (/^Binary files /m.test(diff)) return WHOLE_FILE;
  return [...diff.matchAll(/(?<=^|\n)@@ -\S+ \+(\d+)(?:,(\d+))? @@/g)].map(([, start, count = "1"]) =>
    count === "0"
      ? { first: Number(start) + 1, last: Number(start) }
      : { first: Number(start), last: Number(start) + Number(count) - 1 },
  );
}

/**
 * What differs from `ref` on disk, whether it is committed, staged or untracked, in the workspace's folder that holds
 * `near`. Only files that `matters` accepts are looked into. Renaming a file or changing its line ends is no change.
 */
export async function changesSince(
  { workspace, signal }: Pick<RunContext, "workspace" | "signal">,
  ref: string,
  near: string,
  matters: (file: string) => boolean,
): Promise<Changes> {
  const root = workspace.roots.find((each) => isInside(each, workspace.absolute(near))) ?? workspace.root;
  const git = gitIn(root, signal);
  const base = await forkPoint(git, root, ref);
  const output = async (...args: string[]) => {
    const { ok, text, complaint } = await git(...args);
    if (!ok) throw new UserError(`git cannot tell what changed since "${ref}": ${complaint}`);
    return text;
  };
  const diff = (...args: string[]) =>
    output("diff", "--relative", "--find-renames", "--no-color", "--no-ext-diff", "--no-textconv", base, ...args);
  const inWorkspace = (file: string) => workspace.relative(path.join(root, file));

  const changes: Changes = new Map();
  const listing = await diff("--name-status", "-z", "--diff-filter=d", "--");
  for (const [, from, file = ""] of listing.matchAll(/(?:R\d+\0([^\0]+)|[A-Z]\d*)\0([^\0]+)\0/g)) {
    if (!matters(inWorkspace(file))) continue;
    const options = ["--unified=0", "--inter-hunk-context=0", "--ignore-space-at-eol"];
    const lines = changedLines(await diff(...options, "--", file, ...(from ? [from] : [])));
    if (lines.length > 0) changes.set(inWorkspace(file), lines);
  }
  const untracked = (await output("ls-files", "--others", "--exclude-standard", "-z")).split("\0").filter(Boolean);
  for (const file of untracked.map(inWorkspace).filter(matters)) changes.set(file, WHOLE_FILE);
  return changes;
}
