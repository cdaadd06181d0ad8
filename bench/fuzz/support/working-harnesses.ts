// How many functions of real libraries get a working harness, with no model and no configuration.
import { cp, readFile, rm } from "node:fs/promises";
import path from "node:path";
import { configure } from "../../../src/fuzz/languages/c/configure";
import { readCoverage } from "../../../src/fuzz/languages/c/coverage";
import { parseFile } from "../../../src/fuzz/languages/c/facts";
import { runFuzzer } from "../../../src/fuzz/languages/c/libfuzzer";
import { openProject } from "../../../src/fuzz/languages/c/project";
import { openFunction } from "../../../src/fuzz/languages/c/target-function";
import { runFuzz } from "../../../src/fuzz/run";
import { messageOf } from "../../../src/protocol/errors";
import type { FuzzReport } from "../../../src/protocol/fuzz";
import type { RunContext } from "../../../src/run/context";
import { assetPath } from "../../../src/workspace/locations";
import type { Figure } from "../../figures";
import { recordConfirmed } from "./confirmed";
import { runContext } from "./context";
import type { Offering } from "./harness-sets";
import { chosen } from "./libraries";
import { type Chosen, chooseFunctions } from "./selection";
import { inScratch, treeOf, workspaceOf } from "./trees";

const SECONDS = 1;
/** Each function's harness and confirmed findings are kept here, to be read afterwards. */
const OUTPUT = assetPath(".cache/bench/fuzz-harnesses");

interface Result {
  library: Offering;
  works: boolean;
  confirmed: number;
}

/** Lines and branches of the target, and of what it calls, that the run's last harness covers on the empty input alone. */
async function coveredByEmptyInput(run: RunContext, { target, harness }: FuzzReport): Promise<number> {
  const file = run.workspace.absolute(target.file);
  const project = await openProject(run, file, undefined);
  await configure(project, { cachedOnly: true });
  const fn = await openFunction(project, target, await parseFile(project, file));
  const source = await readFile(run.workspace.absolute(harness ?? ""), "utf8");
  const fuzzer = await fn.fuzzer({ source, origin: "user", repairs: [] });
  const profile = path.join(run.dir, "empty", "profile");
  const spec = { input: Buffer.alloc(0), env: { LLVM_PROFILE_FILE: profile }, writes: [path.dirname(profile)] };
  // An empty input that crashes covers nothing.
  return (await runFuzzer(fuzzer, [], spec)).exitCode === 0
    ? coveredIn(await readCoverage(fuzzer, profile, target))
    : 0;
}

function coveredIn(coverage: FuzzReport["coverage"]): number {
  return coverage ? coverage.lines.covered + coverage.branches.covered : 0;
}

async function keepEvidence(root: string, report: FuzzReport, folder: string): Promise<void> {
  const confirmed = report.findings.filter(({ verdict }) => verdict === "confirmed").map(({ dir }) => dir);
  await rm(folder, { recursive: true, force: true });
  for (const kept of [...(report.harness ? [report.harness] : []), ...confirmed]) {
    await cp(path.join(root, kept), path.join(folder, path.basename(kept)), { recursive: true });
  }
}

function labelOf(library: Offering, { name, line }: Chosen): string {
  return `${library.name} ${name}:${line}`;
}

async function harnessOne(library: Offering, root: string, fn: Chosen): Promise<Result> {
  const run = await runContext(root);
  const { name, file, line } = fn;
  const label = labelOf(library, fn);
  try {
    const report = await runFuzz(run, { file, function: `:${line}`, time: SECONDS, seed: 1, keepGoing: true });
    const covered = coveredIn(report.coverage);
    const empty = covered > 0 ? await coveredByEmptyInput(run, report) : 0;
    await keepEvidence(root, report, path.join(OUTPUT, library.name, `${name.replaceAll("::", ".")}-${line}`));
    await recordConfirmed(`harnesses ${label}`, library, report.findings);
    const found = report.findings.map(({ verdict, kind, message }) => `[${verdict} ${kind}: ${message}]`);
    console.error(
      covered > empty ? "works" : "FAILS",
      label,
      `${empty} -> ${covered}`,
      report.outcome,
      report.explanation ?? "",
      ...found,
    );
    return {
      library,
      works: covered > empty,
      confirmed: report.findings.filter(({ verdict }) => verdict === "confirmed").length,
    };
  } catch (error) {
    console.error("FAILS", label, messageOf(error));
    return { library, works: false, confirmed: 0 };
  } finally {
    await run.close();
    // A later function must not start from this one's crashes.
    await rm(run.workspace.statePath("findings"), { recursive: true, force: true });
  }
}

async function harnessLibrary(library: Offering): Promise<Result[]> {
  const all = await chooseFunctions(library, await treeOf(library));
  const wanted = chosen(all.map((fn) => ({ fn, name: labelOf(library, fn) })));
  if (wanted.length === 0) return [];
  return inScratch(async (scratch) => {
    const root = await workspaceOf(library, scratch);
    const results: Result[] = [];
    for (const { fn } of wanted) results.push(await harnessOne(library, root, fn));
    return results;
  });
}

function share(measure: string, results: readonly Result[]): Figure {
  const working = results.filter(({ works }) => works).length;
  const libraries = new Set(results.map(({ library }) => library)).size;
  const detail = `${working} of ${results.length} functions in ${libraries} libraries`;
  return { measure, value: (100 * working) / results.length, unit: "%", detail };
}

export async function measureHarnesses(libraries: readonly Offering[]): Promise<Figure[]> {
  const results: Result[] = [];
  for (const library of libraries) results.push(...(await harnessLibrary(library)));
  const confirmed = results.reduce((sum, result) => sum + result.confirmed, 0);
  return [
    { ...share("Working harness", results), target: { atLeast: 90 } },
    ...[...new Set(results.map(({ library }) => library.language))].map((language) =>
      share(
        `The same, in ${language}`,
        results.filter(({ library }) => library.language === language),
      ),
    ),
    { measure: "Confirmed findings", value: confirmed, unit: "", detail: "kept in .cache/bench/fuzz-harnesses" },
  ];
}
