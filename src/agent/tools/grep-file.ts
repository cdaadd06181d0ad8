import { statSync } from "node:fs";
import picomatch from "picomatch";
import { z } from "zod";
import { hiddenLast } from "../../code/file-roles";
import { findRipgrep, grep } from "../../code/ripgrep";
import { counted } from "../../protocol/wording";
import { isFolder } from "../../workspace/file-kinds";
import { listFolder } from "../../workspace/file-listing";
import { realPath, type Workspace } from "../../workspace/workspace";
import { defineTool } from "../tool";
import type { CodeToolContext } from "./context";
import { existingPath } from "./suggestions";

const MOST_MATCHES = 1000;

export const grepFile = defineTool({
  name: "grep_file",
  description: "Find the lines that match a regular expression. Case matters unless it starts with (?i).",
  parameters: z.object({
    pattern: z.string().min(1).max(2000),
    path: z.string().optional().describe("A file, folder or glob; the whole workspace by default"),
  }),
  async run({ pattern, path }, { workspace, host }: CodeToolContext, { signal }) {
    const files = path ? await filesAt(workspace, path, signal) : await workspace.listFiles({ signal });
    const ripgrep = await findRipgrep(host.ripgrepPath);
    const found = await grep({ ripgrep, workspace, pattern, files: hiddenLast(files), limit: MOST_MATCHES, signal });

    const matches = found.slice(0, MOST_MATCHES);
    const truncated = found.length > matches.length;
    const data = { matches, truncated };
    if (matches.length === 0) {
      const advice = "Try (?i) or a shorter pattern. Ignored files are searched only when path names them.";
      return { success: true, summary: `No match in ${counted(files.length, "file")}. ${advice}`, data };
    }
    const heading = truncated
      ? `Over ${MOST_MATCHES} lines match. The first follow; narrow the pattern or the path.`
      : `${counted(matches.length, "line")} in ${counted(new Set(matches.map((match) => match.path)).size, "file")}:`;
    const lines = matches.map((match) => `${match.path}:${match.line}: ${match.text}`);
    return { success: true, summary: [heading, ...lines].join("\n"), data };
  },
});

async function filesAt(workspace: Workspace, path: string, signal: AbortSignal): Promise<string[]> {
  if (/[*?{]/.test(path) && !statSync(workspace.confine(path), { throwIfNoEntry: false })) {
    const isMatch = picomatch(workspace.relative(path), { dot: true, basename: !path.includes("/") });
    return (await workspace.listFiles({ signal })).filter((file) => isMatch(file));
  }
  const absolute = await existingPath(workspace, path, signal);
  if (!isFolder(absolute)) {
    // Reading it first gives the usual error for a binary or unreadable file.
    await workspace.readText(absolute);
    return [workspace.relative(absolute)];
  }

  const folder = realPath(absolute);
  const prefix = folder === workspace.root ? "" : `${workspace.relative(folder)}/`;
  const listed = (await workspace.listFiles({ signal })).filter((file) => file.startsWith(prefix));
  if (listed.length > 0) return listed;
  // The folder itself is ignored, and it was asked for by name.
  const inside = await listFolder(folder, () => false, { includeIgnored: true, signal });
  return inside
    .filter((file) => !workspace.isWithheld(file))
    .map((file) => workspace.relative(file))
    .sort();
}
