import type { Workspace } from "../../workspace/workspace";
import type { SourceLine } from "../design/design";
import { readIfPresent } from "../files/find";

const MAX_LINE_LENGTH = 120;

/** The code on each of these lines, for a model to read. It is "" in a file that is withheld from models. */
export async function codeOn(workspace: Workspace, lines: SourceLine[]): Promise<string[]> {
  const sources = new Map<string, string[]>();
  for (const file of new Set(lines.map((line) => line.file))) {
    if (workspace.isWithheld(workspace.absolute(file))) continue;
    sources.set(file, (await readIfPresent(workspace, file))?.split("\n") ?? []);
  }
  return lines.map(({ file, line }) => sources.get(file)?.[line - 1]?.trim().slice(0, MAX_LINE_LENGTH) ?? "");
}
