import path from "node:path";
import picomatch from "picomatch";
import { z } from "zod";
import { hiddenLast } from "../../code/file-roles";
import { defineTool } from "../tool";
import type { CodeToolContext } from "./context";
import { didYouMean, nearFiles } from "./suggestions";

const MOST_FILES = 1000;

export const findFile = defineTool({
  name: "find_file",
  description: "List files by a part of their name or by a glob.",
  parameters: z.object({ pattern: z.string().trim().min(1).max(500).describe("Such as parser, *.h or src/**/*.c") }),
  async run({ pattern }, { workspace }: CodeToolContext, { signal }) {
    const wanted = path.isAbsolute(pattern) ? workspace.relative(pattern) : pattern.replaceAll("\\", "/");
    const listed = await workspace.listFiles({ signal });
    const usual = matching(listed, wanted);
    // Generated files are ignored by git, but are worth finding when nothing else fits.
    const found =
      usual.length > 0 ? usual : matching(await workspace.listFiles({ signal, includeIgnored: true }), wanted);

    const files = hiddenLast(found).slice(0, MOST_FILES);
    const data = { files, total: found.length };
    if (files.length === 0) {
      const advice = didYouMean(nearFiles(wanted, listed), "Try a shorter part of the name.");
      return { success: true, summary: `No file in the workspace matches ${pattern}. ${advice}`, data };
    }
    const count = `${found.length} ${found.length === 1 ? "file" : "files"}${usual.length === 0 ? ", ignored by git" : ""}`;
    const cut = found.length > files.length ? `; the first ${MOST_FILES} follow, so narrow the pattern` : "";
    return { success: true, summary: [`${count}${cut}:`, ...files].join("\n"), data };
  },
});

function matching(files: string[], pattern: string): string[] {
  const wanted = pattern.replace(/^\.(\/|$)/, "").toLowerCase();
  // Tried first, since brackets and braces also occur in real names.
  const byName = files.filter((file) => file.toLowerCase().includes(wanted));
  if (byName.length > 0) return byName.sort((a, b) => closeness(b, wanted) - closeness(a, wanted));

  const byGlob = (glob: string, basename: boolean) => {
    const isMatch = picomatch(glob, { dot: true, nocase: true, basename });
    return files.filter((file) => isMatch(file));
  };
  if (wanted === "") return [];
  if (!pattern.includes("/")) return byGlob(wanted, true);
  const fromRoot = byGlob(wanted, false);
  return fromRoot.length > 0 ? fromRoot : byGlob(`**/${wanted}`, false);
}

/** The whole name, then the name without its extension, then a part of it, then a part of the folder. */
function closeness(file: string, wanted: string): number {
  const { base, name } = path.posix.parse(file.toLowerCase());
  return [base.includes(wanted), name === wanted, base === wanted].lastIndexOf(true);
}
