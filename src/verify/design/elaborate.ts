import { mkdir, writeFile } from "node:fs/promises";
import path, { posix } from "node:path";
import type { RunContext } from "../../run/context";
import { chooseSimulator } from "../simulators/choose";
import { withScratch } from "../simulators/scratch";
import type { Compiled, CompileError, Elaborated, Simulator } from "../simulators/simulator";
import { explainErrors } from "./compile-errors";
import type { LintWarning, Sources } from "./design";
import type { Netlist } from "./netlist";
import { RtlLibrary } from "./rtl-library";

export type Elaboration = Elaborated & { sources: Sources; lint: LintWarning[]; notes: string[] };

/**
 * Elaborates a design, adding from the workspace whatever the compiler says is missing. Asking the
 * compiler, not the text, leaves out what `ifdef and generate switch off.
 */
export function elaborate(run: RunContext, start: Sources, library: RtlLibrary): Promise<Elaboration> {
  return withCopies(run, library, async (simulator, copy) => {
    /** Leaves in `sources` and `notes` what it added on the way. */
    async function attempt(sources: Sources, notes: string[]): Promise<Compiled<Elaboration>> {
      for (;;) {
        sources.files = await packagesFirst(sources.files, library);
        const folder = await copy(sources);
        const result = await simulator.elaborate(sources, folder);
        if ("value" in result) {
          const lint = await simulator.lint(sources, folder);
          return "errors" in lint ? lint : { value: { ...result.value, sources, lint: lint.value, notes } };
        }
        if (!(await addMissing(result.errors, sources, library, notes))) return result;
      }
    }

    const sources = structuredClone(start);
    const notes: string[] = [];
    const first = await attempt(sources, notes);
    if ("value" in first) return first.value;
    for (const { change, note } of await workarounds(first.errors, sources, library)) {
      const retry = await attempt({ ...structuredClone(sources), ...change }, [...notes, note]);
      if ("value" in retry) return retry.value;
    }
    throw await explainErrors(first.errors, sources, library);
  });
}

/** Other ways to read the same files, each with the note that tells the user. */
async function workarounds([error]: CompileError[], sources: Sources, library: RtlLibrary) {
  const ways: { change: Partial<Sources>; note: string }[] = [];
  if (error?.file === undefined) return ways;
  const place = `${error.file}:${error.line}`;
  if (error.cause === "syntax" && error.file.endsWith(".v")) {
    const note = `The .v files were read as Verilog-2005, since ${place} is not SystemVerilog.`;
    ways.push({ change: { language: "verilog" }, note });
  }
  const texts = await Promise.all([...sources.files, ...sources.includes].map((file) => library.text(file)));
  if (!("SYNTHESIS" in sources.defines) && texts.some((text) => /`(ifn?def|elsif)\s+SYNTHESIS\b/.test(text))) {
    const note = `SYNTHESIS was defined, since simulation-only code at ${place} does not compile. That may switch off assertions.`;
    ways.push({ change: { defines: { ...sources.defines, SYNTHESIS: "1" } }, note });
  }
  return ways;
}

/** The netlist of a design whose sources are settled. It is too large and cyclic to keep in a checkpoint. */
export function netlistOf(run: RunContext, sources: Sources): Promise<Netlist> {
  const library = new RtlLibrary(run.workspace, { ...sources, libraries: [] });
  return withCopies(run, library, async (simulator, copy) => {
    const result = await simulator.elaborate(sources, await copy(sources));
    if ("errors" in result) throw await explainErrors(result.errors, sources, library);
    return result.value.netlist;
  });
}

/** The compiler reads UTF-8 copies, and so sees no file that is not recorded in the sources. */
async function withCopies<T>(
  run: RunContext,
  library: RtlLibrary,
  work: (simulator: Simulator, copy: (sources: Sources) => Promise<string>) => Promise<T>,
): Promise<T> {
  const simulator = await chooseSimulator(run);
  return withScratch(run, (scratch) => {
    // As deep as the workspace itself, so that paths which climb out of it have somewhere to go.
    const root = path.join(scratch, run.workspace.root);
    const copied = new Set<string>();
    return work(simulator, async (sources) => {
      for (const folder of [".", ...sources.includeDirs]) await mkdir(path.join(root, folder), { recursive: true });
      for (const file of [...sources.files, ...sources.includes].filter((each) => !copied.has(each))) {
        await mkdir(path.dirname(path.join(root, file)), { recursive: true });
        await writeFile(path.join(root, file), await library.text(file));
        copied.add(file);
      }
      return root;
    });
  });
}

/** Returns whether anything was added. */
async function addMissing(errors: CompileError[], sources: Sources, library: RtlLibrary, notes: string[]) {
  const before = JSON.stringify(sources);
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
async function packagesFirst(files: string[], library: RtlLibrary): Promise<string[]> {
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
