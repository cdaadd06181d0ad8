import { readdir, rm } from "node:fs/promises";
import path from "node:path";
import { z } from "zod";
import { isUserError } from "../../protocol/errors";
import type { RunContext } from "../../run/context";
import { readStored, type StoredFormat, writeStored } from "../../workspace/stored-files";
import type { Design } from "../design/design";
import { readTexts } from "../design/texts";
import { installedSimulators } from "../simulators/choose";
import { instrument } from "./instrument";
import { findMutants, type Mutant } from "./mutants";
import { type Access, buildProgram, recipeHash } from "./verilate";
import { findViable } from "./viable";

const DEFAULT_MAX_MUTANTS = 400;

const VIABLE = { version: 1, schema: z.object({ ids: z.array(z.string()), uncompiled: z.number() }) };

/** A design built with its mutants inside. A mutant's number is its place in `mutants`. */
export type Prepared = {
  program: string;
  /** For whatever else holds only as long as this design does. */
  folder: string;
  mutants: Mutant[];
  counts: { written: number; uncompiled: number; viable: number };
};

/** Chooses the mutants and builds them into one program. What is unchanged since the last call is not done again. */
export async function prepareMutants(
  run: RunContext,
  design: Design,
  { access, maxMutants = DEFAULT_MAX_MUTANTS }: { access: Access; maxMutants?: number | undefined },
): Promise<Prepared> {
  // Whichever simulator the tests usually run on, only Verilator can hide the selector.
  await installedSimulators(run, "verilator");
  const texts = await readTexts(run, design);
  // A top with no ports is a testbench, and one in {OUT} is Faultline's wrapper round interface ports.
  const isScaffold = design.ports.length === 0 || texts.has(`${design.outDir}/${design.top}.svh`);
  const all = findMutants(design, texts).filter(({ unit }) => !isScaffold || unit !== design.top);
  const ids = all.map(({ id }) => id);
  const folder = await cacheFolder(run, design, await recipeHash(run, design, texts, ids));

  const viableFile = path.join(folder, "viable.json");
  const viable = (await readCache(viableFile, VIABLE)) ?? (await findViable(run, design, texts, all));
  await writeStored(viableFile, VIABLE, viable);

  // Ids are hashes, so the lowest are an even sample, and much the same one after an edit.
  const sample = new Set(viable.ids.toSorted().slice(0, maxMutants));
  const mutants = all.filter(({ id }) => sample.has(id));
  const program = path.join(folder, `mutants-${mutants.length}-${access}`);
  if (mutants.length > 0) {
    const instrumented = instrument(texts, mutants, (number) => `(faultline_active == ${number})`);
    await buildProgram(run, design, { program, texts: instrumented, access, coverage: false });
  }
  const counts = { written: all.length, uncompiled: viable.uncompiled, viable: viable.ids.length };
  return { program, folder, mutants, counts };
}

/** A cache that is damaged, or newer than this Faultline, is as good as none. */
export function readCache<T>(file: string, format: StoredFormat<T>): Promise<T | undefined> {
  return readStored(file, format).catch((error: unknown) => {
    if (!isUserError(error)) throw error;
    return undefined;
  });
}

/** The folder for one version of a design. Those of its other versions are removed. */
async function cacheFolder({ workspace }: RunContext, design: Design, hash: string): Promise<string> {
  await workspace.prepareStateFolder();
  const parent = workspace.statePath("build", "verify", "mutants", encodeURIComponent(design.outDir));
  for (const name of await readdir(parent).catch(() => [])) {
    if (name !== hash) await rm(path.join(parent, name), { recursive: true, force: true });
  }
  return path.join(parent, hash);
}
