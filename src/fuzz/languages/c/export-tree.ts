import { existsSync, readdirSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import path from "node:path";
import { UserError } from "../../../protocol/errors";
import { toPosix } from "../../../workspace/file-listing";
import { isInside } from "../../../workspace/workspace";
import { buildObject, type Unit } from "./compile";
import { LINE_MARKER } from "./preprocessed";
import type { Project } from "./project";

/** What an image has too, once it installs the same packages. */
const SYSTEM_FOLDER = /^\/(?:usr|lib|lib64)\//;
const TAKES_FOLDER = /^-(?:I|isystem|iquote|idirafter)$/;

const contentOf = (file: string): string | undefined => (existsSync(file) ? readFileSync(file, "latin1") : undefined);

/** The folder of the project that a configure step ran in a copy of. */
function originOf({ run, file }: Project, copy: string): string {
  const scripts = readdirSync(copy).filter((name) => ["CMakeLists.txt", "configure"].includes(name));
  const isOrigin = (folder: string) =>
    scripts.some((name) => contentOf(path.join(folder, name)) === contentOf(path.join(copy, name)));
  let folder = path.dirname(file);
  while (isInside(run.workspace.root, path.dirname(folder)) && folder !== run.workspace.root && !isOrigin(folder))
    folder = path.dirname(folder);
  return folder;
}

/**
 * Where a file belongs in a checkout, from its root. What Faultline generated goes where the project's own configure
 * step would put it. Undefined for what lies outside the project.
 */
export function placeOf(project: Project, file: string): string | undefined {
  const { root } = project.run.workspace;
  if (!isInside(root, file)) return undefined;
  if (!isInside(project.buildFolder, file)) return toPosix(path.relative(root, file)) || ".";
  const [kind = "", digest = "", ...rest] = path.relative(project.buildFolder, file).split(path.sep);
  const base = kind === "configured" ? originOf(project, path.join(project.buildFolder, kind, digest)) : root;
  return placeOf(project, path.join(base, ...rest));
}

/** A path as a word for the compiler, which must not take it for a flag. */
export function pathWord(place: string): string {
  return place === "." ? place : `./${place}`;
}

/** Text, such as a macro's value, without the paths of this machine. */
export function scrubbed({ run }: Project, text: string): string {
  const folders: [string, string][] = [
    [run.workspace.root, "."],
    [homedir(), "/nonexistent"],
  ];
  return folders.reduce((result, [folder, standIn]) => {
    const whole = new RegExp(`(?<![\\w./])${folder.replace(/[^\w/]/g, "\\$&")}(?![\\w.-])`, "g");
    return folder.length > 1 ? result.replace(whole, standIn) : result;
  }, text);
}

/** A unit's flags as they read in any checkout. A folder that only this machine has is dropped. */
export function portableFlags(project: Project, flags: readonly string[]): string[] {
  const words: string[] = [];
  for (const flag of flags) {
    const place = path.isAbsolute(flag) ? placeOf(project, flag) : undefined;
    if (place !== undefined) words.push(pathWord(place));
    else if (path.isAbsolute(flag) && !SYSTEM_FOLDER.test(flag) && TAKES_FOLDER.test(words.at(-1) ?? "")) words.pop();
    else words.push(scrubbed(project, flag));
  }
  return words;
}

export interface Needs {
  /** By their places: the files that a checkout lacks, since they are generated or ignored. */
  missing: Map<string, string>;
  /** The headers that come from the system's packages. */
  system: string[];
  /** The places of files that are saved as UTF-16. */
  recoded: string[];
}

async function filesRead(project: Project, unit: Unit): Promise<{ file: string; system: boolean }[]> {
  const { expanded } = await buildObject(project, unit, "exact");
  const offsets = new Map([...expanded.matchAll(LINE_MARKER)].map((marker) => [marker[2], marker.index]));
  return [...offsets.values()].map(unit.source.locate).filter(({ file }) => existsSync(file));
}

function refuseOutside(file: string): never {
  throw new UserError(`It needs ${file}, which is outside the workspace, so the image would lack it. Move that in.`);
}

/** What some units need besides the committed files. Throws if that cannot be had in an image. */
export async function needsOf(project: Project, units: readonly Unit[], harness: Unit): Promise<Needs> {
  const { workspace } = project.run;
  const committed = new Set(project.files);
  const needs: Needs = { missing: new Map(), system: [], recoded: [] };
  const given = units.flatMap(({ flags }) =>
    flags.filter((flag) => path.isAbsolute(flag) && !SYSTEM_FOLDER.test(flag)),
  );
  for (const unit of units) {
    for (const { file, system } of await filesRead(project, unit)) {
      if (path.dirname(file) === path.dirname(harness.file)) continue;
      const place = placeOf(project, file);
      if (place === undefined) {
        // The compiler's own headers may lie anywhere, but no flag of the project names their folder.
        if (!SYSTEM_FOLDER.test(file) && (!system || given.some((folder) => isInside(folder, file))))
          refuseOutside(file);
        needs.system.push(file);
        continue;
      }
      if (project.recoded.has(file)) needs.recoded.push(place);
      if (committed.has(path.join(workspace.root, place))) continue;
      if (workspace.isWithheld(path.join(workspace.root, place)))
        throw new UserError(`It needs ${place}, which is a secret or in .faultlineignore, so it is not copied.`);
      needs.missing.set(place, file);
    }
  }
  return needs;
}

/** A linker flag as it reads in any checkout. */
export function portableLibrary(project: Project, flag: string): string[] {
  if (/^-(?:L|Wl,-rpath)/.test(flag)) return SYSTEM_FOLDER.test(flag.slice(2)) ? [flag] : [];
  if (!path.isAbsolute(flag) || SYSTEM_FOLDER.test(flag)) return [flag];
  const place = placeOf(project, flag) ?? refuseOutside(flag);
  if (project.files.includes(flag)) return [pathWord(place)];
  throw new UserError(
    `It links ${place}, which git ignores. List that library's sources in .faultline/config.yaml instead.`,
  );
}
