import { readFile } from "node:fs/promises";
import path from "node:path";
import { z } from "zod";
import type { RunContext } from "../../run/context";
import { hashOf } from "../../workspace/hash";
import { writeStored } from "../../workspace/stored-files";
import type { Design } from "../design/design";
import { fingerprinter } from "./fingerprint";
import { prepareMutants, readCache } from "./prepare";
import { kills, type MutationRun, score } from "./score";
import { exactly, type Simulated, type Suite, simulate, verdictSchema } from "./simulate";

/** By a test's key, then by a mutant's id. */
const VERDICTS = {
  version: 1,
  schema: z.object({ tests: z.record(z.string(), z.record(z.string(), verdictSchema)) }),
};

export type MutationOptions = {
  /** `file.py::test`, relative to {OUT}: cocotb tests that pass on the original design. */
  tests: string[];
  seed?: number | undefined;
  maxMutants?: number | undefined;
  onProgress?(done: number, total: number): void;
};

/**
 * Measures the tests in {OUT}, which `writeTestbench` has prepared, by the mutants that they kill. A test's verdict
 * on a mutant is kept until the design, the test or a file that it may use changes.
 */
export async function runMutation(run: RunContext, design: Design, options: MutationOptions): Promise<MutationRun> {
  const { seed = 1, maxMutants } = options;
  const prepared = await prepareMutants(run, design, { access: "ports", maxMutants });
  const { mutants, program } = prepared;
  const tests = await identify(run, design, options.tests, seed);
  const cacheFile = path.join(prepared.folder, "verdicts.json");
  const stored = (await readCache(cacheFile, VERDICTS))?.tests ?? {};
  const known = new Map(tests.map(({ name, key }) => [name, (key && stored[key]) || {}]));
  const verdictsOn = (id: string) => [...known.values()].flatMap((byMutant) => byMutant[id] ?? []);

  const open = mutants.flatMap(({ id }, number) => {
    const verdicts = verdictsOn(id);
    const isSettled = verdicts.some(kills) || verdicts.length === known.size;
    return isSettled ? [] : [{ number, survived: verdicts.map(({ test }) => test) }];
  });
  const unreliable: MutationRun["unreliable"] = [];
  if (open.length > 0) {
    let done = mutants.length - open.length;
    const onTried = () => options.onProgress?.(Math.min(++done, mutants.length), mutants.length);
    const suite = suiteOf(run.workspace.absolute(design.outDir), tests, seed);
    const simulated = await simulate(run, design, suite, { program, mutants: open, onTried });
    mutants.forEach(({ id }, number) => {
      for (const verdict of simulated.verdicts[number] ?? [])
        Object.assign(known.get(verdict.test) ?? {}, { [id]: verdict });
    });
    for (const { id, name } of tests) {
      const reason = objectionTo(name, simulated);
      if (reason === undefined) continue;
      unreliable.push({ test: id, reason });
      known.delete(name);
    }
    const kept = tests.filter(({ key }) => key).map(({ name, key }) => [key, known.get(name) ?? {}]);
    await writeStored(cacheFile, VERDICTS, { tests: Object.fromEntries(kept) });
  }
  const verdicts = mutants.map(({ id }) => verdictsOn(id));
  return { ...score(prepared, verdicts), unreliable };
}

/** `name` is cocotb's. `key` is empty for a test outside {OUT}, whose verdicts are not kept. */
type Test = { id: string; file: string; module: string; name: string; key: string };

async function identify({ workspace }: RunContext, design: Design, ids: string[], seed: number): Promise<Test[]> {
  const folder = workspace.absolute(design.outDir);
  const fingerprint = await fingerprinter(folder);
  const data = await Promise.all(Object.values(design.dataFiles).map((file) => readFile(workspace.absolute(file))));
  const dataHash = hashOf(Buffer.concat(data));
  return ids.map((id) => {
    const [relative = "", ...rest] = id.split("::");
    const file = path.join(folder, relative);
    const module = path.basename(file, ".py");
    const hash = fingerprint(file);
    return { id, file, module, name: `${module}.${rest.join("::")}`, key: hash && `${id} ${seed} ${hash} ${dataHash}` };
  });
}

function suiteOf(folder: string, tests: Test[], seed: number): Suite {
  return {
    modules: [...new Set(tests.map(({ module }) => module))],
    filter: exactly(tests.map(({ name }) => name)),
    pythonPath: [...new Set([folder, ...tests.map(({ file }) => path.dirname(file))])],
    isolated: true,
    seed,
    powerUp: "random",
  };
}

function objectionTo(test: string, { unchanged, unreliable, errors }: Simulated): string | undefined {
  const result = unchanged.find((each) => each.test === test);
  const error = errors.find(({ module }) => test.startsWith(`${module}.`));
  if (!result) return error ? `Its file does not load: ${error.message}` : "It was not found, or is skipped.";
  return result.status === "passed" ? unreliable[test] : `It fails with no mutant: ${result.message}`;
}
