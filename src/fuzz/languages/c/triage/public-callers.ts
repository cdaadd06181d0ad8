import type { Site } from "../../language";
import { parseFile } from "../facts";
import { isUserCode } from "../project";
import { openFunction, type TargetFunction } from "../target-function";

const MOST_PUBLIC_CALLERS = 3;
const MOST_FUNCTIONS_CLIMBED = 25;

export type Named = Omit<Site, "line">;

/** Climbs from some functions to the nearest ones that must cope with any input. */
export async function* publicEntries(
  { project }: TargetFunction,
  start: readonly Named[],
): AsyncGenerator<TargetFunction> {
  const { workspace } = project.run;
  const parsedFiles = new Map<string, Awaited<ReturnType<typeof parseFile>>>();
  const queue = new Map(start.map((named) => [`${workspace.relative(named.file)}:${named.function}`, named]));
  let [climbed, found] = [0, 0];
  for (const named of queue.values()) {
    if (climbed++ >= MOST_FUNCTIONS_CLIMBED || found >= MOST_PUBLIC_CALLERS) return;
    const file = workspace.absolute(named.file);
    if (!isUserCode(project, file) || !project.files.includes(file)) continue;
    const parsed = parsedFiles.get(file) ?? (await parseFile(project, file));
    parsedFiles.set(file, parsed);
    const entry = await openFunction(
      project,
      { file: workspace.relative(file), line: 1, function: named.function },
      parsed,
    );
    const { facts } = entry;
    if (facts && !facts.shielded && !facts.fn.isStatic) {
      found++;
      yield entry;
    } else {
      for (const caller of facts?.callers ?? [])
        queue.set(`${workspace.relative(caller.file)}:${caller.function}`, caller);
    }
  }
}
