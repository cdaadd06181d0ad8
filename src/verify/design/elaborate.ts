import { mkdir, writeFile } from "node:fs/promises";
import path from "node:path";
import type { RunContext } from "../../run/context";
import { installedSimulators } from "../simulators/choose";
import { withScratch } from "../simulators/scratch";
import type { Compiled, CompileError, Elaborated, Simulator } from "../simulators/simulator";
import { explainErrors } from "./compile-errors";
import type { LintWarning, SimulatorName, Sources } from "./design";
import { addMissing, packagesFirst } from "./missing-sources";
import type { Netlist } from "./netlist";
import type { RtlLibrary } from "./rtl-library";
import { workarounds } from "./workarounds";

export type Elaboration = Elaborated & {
  sources: Sources;
  simulator: SimulatorName;
  /** Those of the design's checks that this simulator compiles in. */
  activeAssertions: Netlist["assertions"];
  lint: LintWarning[];
  notes: string[];
};

/** A design to elaborate. With no `simulator`, it gets the most capable one that takes it. */
export type Candidate = { sources: Sources; library: RtlLibrary; simulator: SimulatorName | undefined };

type Copy = (sources: Sources) => Promise<string>;

/**
 * Elaborates a design, adding from the workspace whatever the compiler says is missing. Asking the
 * compiler, not the text, leaves out what `ifdef and generate switch off.
 */
export async function elaborate(run: RunContext, { sources, library, simulator }: Candidate): Promise<Elaboration> {
  const installed = await installedSimulators(run, simulator);
  return withCopies(run, library, async (copy) => {
    const wanted = installed.find(({ name }) => name === simulator);
    const refusals: (Refusal & { title: string })[] = [];
    // The most capable simulator reads the design even for another to run, since it tells the most about it.
    for (const reader of wanted ? installed.slice(0, installed.indexOf(wanted) + 1) : installed) {
      const result = await readInAnyWay({ reader, runner: wanted ?? reader, library, copy }, sources);
      if ("value" in result) {
        const [refusal] = wanted ? [] : refusals;
        const [error] = refusal?.errors ?? [];
        const why = `${refusal?.title} refuses the design (${error?.file}:${error?.line}: ${error?.message})`;
        if (refusal) result.value.notes.unshift(`${why}, so ${reader.title} runs it.`);
        return result.value;
      }
      refusals.push({ ...result, title: reader.title });
    }
    const { errors = [], tried = sources } = refusals.at(wanted ? -1 : 0) ?? {};
    throw await explainErrors(errors, tried, library, (wanted ?? installed[0])?.name);
  });
}

type Reading = { reader: Simulator; runner: Simulator; library: RtlLibrary; copy: Copy };
type Refusal = { errors: CompileError[]; tried: Sources };

async function readInAnyWay(reading: Reading, start: Sources): Promise<{ value: Elaboration } | Refusal> {
  const sources = structuredClone(start);
  const notes: string[] = [];
  const first = await read(reading, sources, notes);
  if ("value" in first) return first;
  for (const { change, note, replaces } of await workarounds(first.errors, sources, start.files, reading.library)) {
    const kept = notes.filter((each) => !replaces || !each.includes(replaces));
    const retry = await read(reading, { ...structuredClone(sources), ...change }, [...kept, note]);
    if ("value" in retry) return retry;
  }
  return { errors: first.errors, tried: sources };
}

/** Leaves in `sources` and `notes` what it added on the way. */
async function read(reading: Reading, sources: Sources, notes: string[]): Promise<Compiled<Elaboration>> {
  const { reader, runner, library, copy } = reading;
  for (;;) {
    sources.files = await packagesFirst(sources.files, library);
    const folder = await copy(sources);
    const design = await reader.elaborate(sources, folder);
    const asRun = "value" in design && runner !== reader ? await runner.elaborate(sources, folder) : design;
    if ("errors" in design || "errors" in asRun) {
      const errors = "errors" in asRun ? asRun.errors : [];
      if (await addMissing(errors, sources, library, notes)) continue;
      return { errors };
    }
    const lint = await reader.lint(sources, folder);
    if ("errors" in lint) return lint;
    const isNew = ({ code, file, line }: LintWarning) =>
      !lint.value.some((each) => each.code === code && each.file === file && each.line === line);
    return {
      value: {
        ...design.value,
        sources,
        simulator: runner.name,
        activeAssertions: asRun.value.netlist.assertions,
        lint: [...lint.value, ...design.value.warnings.filter(isNew)],
        notes,
      },
    };
  }
}

/** The compiler reads UTF-8 copies, and so sees no file that is not recorded in the sources. */
function withCopies<T>(run: RunContext, library: RtlLibrary, work: (copy: Copy) => Promise<T>): Promise<T> {
  return withScratch(run, (scratch) => {
    // As deep as the workspace itself, so that paths which climb out of it have somewhere to go.
    const root = path.join(scratch, run.workspace.root);
    const copied = new Set<string>();
    return work(async (sources) => {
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
