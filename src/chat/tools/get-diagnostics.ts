import { z } from "zod";
import { defineTool } from "../../agent/tool";
import { isInside, realPath } from "../../workspace/workspace";
import type { ReadingContext } from "./reading-tools";

/** The editor's problems under a file or folder, errors first, without those of files that a model may not see. */
export async function describeProblems({ workspace, host }: ReadingContext, under?: string): Promise<string> {
  if (!host.diagnostics) return "There is no editor here, so there is no list of problems.";
  const folder = under === undefined ? undefined : realPath(workspace.confine(under));
  const lines = (await host.diagnostics())
    .map((problem) => ({ ...problem, file: realPath(problem.file) }))
    .filter(
      ({ file }) => workspace.contains(file) && !workspace.isWithheld(file) && (!folder || isInside(folder, file)),
    )
    .sort((a, b) => a.severity.localeCompare(b.severity) || a.file.localeCompare(b.file) || a.line - b.line)
    .map(
      ({ file, line, severity, message, source }) =>
        `${workspace.relative(file)}:${line}: ${severity}: ${message}${source ? ` (${source})` : ""}`,
    );
  return lines.join("\n") || "The editor shows no problems. It may not have checked a file that is not open.";
}

export const getDiagnostics = defineTool({
  name: "get_diagnostics",
  description: "List the editor's errors and warnings, for a file, a folder or the workspace.",
  parameters: z.object({ path: z.string().optional() }),
  readOnly: true,
  run: async ({ path }, context: ReadingContext) => ({
    success: true,
    summary: await describeProblems(context, path || undefined),
  }),
});
