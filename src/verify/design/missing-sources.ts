import { posix } from "node:path";
import type { CompileError } from "../simulators/simulator";
import type { Sources } from "./design";
import type { RtlLibrary } from "./rtl-library";

/** Adds from the workspace what the compiler says is missing, and returns whether there was anything to add. */
export async function addMissing(reported: CompileError[], sources: Sources, library: RtlLibrary, notes: string[]) {
  const before = JSON.stringify(sources);
  const errors = [...reported, ...(await packagesBehind(reported, library))];
  // A missing include makes its macros look missing too, and a missing macro hides what follows.
  const kinds = errors.map((error) => error.missing?.kind);
  const urgent = kinds.includes("include") ? "include" : kinds.includes("macro") ? "macro" : undefined;
  const seen = new Set<string>();
  for (const { missing, file: user = sources.files.at(-1) ?? "" } of errors) {
    if (!missing || (urgent && missing.kind !== urgent) || seen.has(missing.name)) continue;
    seen.add(missing.name);
    const providers = await library.providers(missing, user);
    const file = providers.find((each) => sources.files.includes(each)) ?? providers[0];
    if (file === undefined) continue;

    if (missing.kind === "include") {
      sources.includes = [...new Set([...sources.includes, file])];
      sources.includeDirs = [...new Set([...sources.includeDirs, includeFolder(file, missing.name, user)])];
    } else if (!sources.files.includes(file)) {
      const place = missing.kind === "macro" ? 0 : sources.files.length;
      sources.files.splice(place, 0, file);
      if (providers.length > 1 && missing.kind !== "macro") {
        notes.push(
          `${providers.length} files declare ${missing.name}; ${file} was used. A filelist can choose another.`,
        );
      }
    }
  }
  return JSON.stringify(sources) !== before;
}

/** The folder from which the path in an `include leads to the file. */
function includeFolder(file: string, written: string, user: string): string {
  if (posix.join(posix.dirname(user), written) === file) return posix.dirname(user);
  const steps = posix.normalize(written).split("/");
  const climbs = steps.filter((step) => step === "..");
  const base = file.split("/").slice(0, climbs.length - steps.length);
  return posix.join(".", ...base, ...climbs.map(() => "up"));
}

/** Keeps the order, except that a package comes before the files that use it. */
export async function packagesFirst(files: string[], library: RtlLibrary): Promise<string[]> {
  const outlines = new Map(await Promise.all(files.map(async (file) => [file, await library.outline(file)] as const)));
  const packages = new Map<string, string>();
  for (const [file, { declarations }] of outlines) {
    for (const { kind, name } of declarations) if (kind === "package") packages.set(name, file);
  }

  const visited = new Set<string>();
  const ordered: string[] = [];
  function visit(file: string | undefined): void {
    if (file === undefined || visited.has(file)) return;
    visited.add(file);
    for (const name of outlines.get(file)?.packagesUsed ?? []) visit(packages.get(name));
    ordered.push(file);
  }
  // A package may be used from an included file, which the outline does not show.
  const hasNoModule = (file: string) => outlines.get(file)?.declarations.every(({ kind }) => kind !== "module");
  for (const file of [...files.filter(hasNoModule), ...files]) visit(file);
  return ordered;
}

/** To a parser that has not seen a package, a use of it may be only a syntax error. */
async function packagesBehind(errors: CompileError[], library: RtlLibrary): Promise<CompileError[]> {
  const error = errors.find(({ cause }) => cause === "syntax");
  const outline = error?.file === undefined ? undefined : await library.outline(error.file).catch(() => undefined);
  return (outline?.packagesUsed ?? []).map((name) => ({ message: "", ...error, missing: { kind: "package", name } }));
}
