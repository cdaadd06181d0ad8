import { outlineCpp } from "./cpp/outline";
import { dialectOf, isSource } from "./dialect";
import { type Definition, escapeRegExp, outline } from "./outline";
import { type Project, sourceText } from "./project";

const outlines = new WeakMap<Project, Map<string, Definition[]>>();

/** The definitions in a file as it is written, in whichever language that is. */
export async function outlineOf(project: Project, file: string): Promise<Definition[]> {
  const known = outlines.get(project) ?? new Map<string, Definition[]>();
  outlines.set(project, known);
  const seen = known.get(file);
  if (seen) return seen;
  const read = (await dialectOf(project, file)) === "c" ? outline : outlineCpp;
  const definitions = read(await sourceText(project, file));
  known.set(file, definitions);
  return definitions;
}

/** The workspace's sources that contain any of these words, and the file being fuzzed if it does. */
export async function sourcesMentioning(project: Project, names: readonly string[]): Promise<string[]> {
  const pattern = new RegExp(String.raw`\b(?:${names.map(escapeRegExp).join("|")})(?!\w)`);
  const found: string[] = [];
  for (const file of new Set([...project.files, ...project.database.map((entry) => entry.file), project.file])) {
    project.run.signal.throwIfAborted();
    if ((isSource(file) || file === project.file) && pattern.test(await sourceText(project, file))) found.push(file);
  }
  return found;
}
