import { statSync } from "node:fs";
import { readFile } from "node:fs/promises";
import path from "node:path";
import { writeAtomic } from "../../../../workspace/stored-files";
import { isInside } from "../../../../workspace/workspace";
import { includeFolders } from "../flags";
import { LINE_MARKER } from "../preprocessed";
import { digestOf, type Project } from "../project";

/** A file system may round times this coarsely, so a file as fresh as this can change again and look the same. */
const SETTLED_MS = 2000;

/** The files that went into a text, less the generated ones, which are named by their content. */
function sourcesOf({ run, buildFolder }: Project, expanded: string): string[] {
  const names = new Set([...expanded.matchAll(LINE_MARKER)].map(([, , name = ""]) => name));
  return [...names]
    .filter((name) => !name.startsWith("<"))
    .map((name) => path.resolve(run.workspace.root, name))
    .filter((file) => !isInside(path.join(buildFolder, "harnesses"), file));
}

function changedAt(file: string): number {
  return statSync(file, { throwIfNoEntry: false })?.ctimeMs ?? Number.POSITIVE_INFINITY;
}

/** Folders count too, since a new header in one could hide an old one. */
function stampOf(files: readonly string[], flags: readonly string[]): string {
  const folders = new Set([...files.map((file) => path.dirname(file)), ...includeFolders(flags)]);
  return digestOf([...files, ...folders].map(changedAt).join());
}

/** What `preprocess` gives, or gave for the same command if nothing that went into it has changed since. */
export async function preprocessOnce(
  project: Project,
  command: readonly string[],
  preprocess: () => Promise<string>,
): Promise<string> {
  const file = path.join(project.buildFolder, "preprocessed", digestOf(...command));
  const kept = await readFile(file, "latin1").catch(() => "");
  const text = kept.slice(kept.indexOf("\n") + 1);
  if (text && kept.startsWith(stampOf(sourcesOf(project, text), command))) return text;

  const settled = Date.now() - SETTLED_MS;
  const expanded = await preprocess();
  const sources = sourcesOf(project, expanded);
  if (sources.every((source) => changedAt(source) < settled))
    await writeAtomic(file, Buffer.from(`${stampOf(sources, command)}\n${expanded}`, "latin1"));
  return expanded;
}
