import path from "node:path";
import { type CountedFunction, tally } from "../common/tally";
import type { Coverage, Site } from "../language";
import type { Fuzzer } from "./libfuzzer";
import type { Executable } from "./link";
import { type PlacedDefinition, reachableUnder } from "./preprocessed";
import { isUserCode, type Project, runTool, sourceText } from "./project";

const EXPORT_LIMIT = 256 * 1024 * 1024;

interface FileCounts {
  lines: Map<number, number>;
  branches: { line: number; taken: boolean; runs: number }[];
  /** By symbol. `line` is that of the body's first brace. */
  functions: Map<string, { line: number; runs: number }>;
}

export function parseLcov(text: string): Map<string, FileCounts> {
  const files = new Map<string, FileCounts>();
  let counts: FileCounts | undefined;
  for (const line of text.split("\n")) {
    const key = line.slice(0, line.indexOf(":"));
    const value = line.slice(key.length + 1);
    const fields = value.split(",");
    if (key === "SF") {
      counts = { lines: new Map(), branches: [], functions: new Map() };
      files.set(path.normalize(value), counts);
    } else if (key === "DA") {
      counts?.lines.set(Number(fields[0]), Number(fields[1]));
    } else if (key === "BRDA") {
      const runs = Number(fields[3]) || 0;
      counts?.branches.push({ line: Number(fields[0]), taken: runs > 0, runs });
    } else if (key === "FN" || key === "FNDA") {
      // A static function is named `file.c:name`, once for each file that includes it.
      const name = value.split(/[,:;]/).at(-1) ?? "";
      const fn = counts?.functions.get(name) ?? { line: Number(fields[0]), runs: 0 };
      counts?.functions.set(name, { ...fn, runs: fn.runs + (key === "FNDA" ? Number(fields[0]) : 0) });
    }
  }
  return files;
}

/** A C++ symbol is mangled, and a template has many, so there the line tells which are the target's. */
function runsOf(target: Site, counts: FileCounts | undefined, definitions: readonly PlacedDefinition[]): number {
  const named = counts?.functions.get(target.function);
  if (named) return named.runs;
  const own = definitions.find(({ line, endLine }) => line <= target.line && target.line <= endLine);
  const bodies = [...(counts?.functions.values() ?? [])].filter(
    ({ line }) => line >= (own?.line ?? target.line) && line <= (own?.endLine ?? target.line),
  );
  const first = Math.min(...bodies.map(({ line }) => line));
  return bodies.filter(({ line }) => line === first).reduce((sum, { runs }) => sum + runs, 0);
}

/** The user's definitions in the fuzzer that the target can reach, each once. */
export function reachableCode(project: Project, { harness, units }: Executable, target: string): PlacedDefinition[] {
  const all = [harness, ...units].flatMap((unit) => unit.source.definitions);
  const distinct = new Map(
    all.map((definition) => [`${definition.file}:${definition.line}:${definition.name}`, definition]),
  );
  return reachableUnder("LLVMFuzzerTestOneInput", target, [...distinct.values()]).filter(({ file }) =>
    isUserCode(project, file),
  );
}

/** How often each line, branch and function ran, by file. */
export async function countsIn({ project, executable }: Fuzzer, profile: string): Promise<Map<string, FileCounts>> {
  const merged = `${profile}.merged`;
  await runTool(project, project.clang.llvmProfdata, ["merge", "-sparse", profile, "-o", merged]);
  const args = ["export", "-format=lcov", `-instr-profile=${merged}`, executable.path];
  const exported = await runTool(project, project.clang.llvmCov, args, { outputLimit: EXPORT_LIMIT });
  if (exported.exitCode !== 0) throw new Error(`llvm-cov failed: ${exported.stderr.trim()}`);
  return parseLcov(exported.stdout);
}

function countedFunction(project: Project, counts: FileCounts, definition: PlacedDefinition): CountedFunction {
  const { name, file, line, endLine } = definition;
  const numbers = Array.from({ length: endLine - line + 1 }, (_, offset) => line + offset);
  return {
    function: name,
    file: project.run.workspace.relative(file),
    line,
    endLine,
    lines: numbers.filter((at) => counts.lines.has(at)).map((at) => [at, counts.lines.get(at) ?? 0]),
    branches: counts.branches.filter((branch) => branch.line >= line && branch.line <= endLine),
  };
}

/** What a run of the exact build covered of the user's code that the target can reach. */
export async function readCoverage(fuzzer: Fuzzer, profile: string, target: Site): Promise<Coverage> {
  const { project, executable } = fuzzer;
  const { workspace } = project.run;
  const files = await countsIn(fuzzer, profile);
  const generated = (name: string) =>
    [...files].find(([file]) => file.startsWith(project.buildFolder) && path.basename(file) === name)?.[1];
  const stubRuns = (name: string) => generated("stubs.c")?.functions.get(name)?.runs ?? 0;
  const targetFile = path.resolve(workspace.root, target.file);
  const besideTarget = [executable.harness, ...executable.units]
    .flatMap(({ source }) => source.definitions)
    .filter(({ file }) => file === targetFile);
  const functions = reachableCode(project, executable, target.function).flatMap((definition) => {
    const counts = files.get(definition.file);
    return counts && definition.kind === "function" ? countedFunction(project, counts, definition) : [];
  });
  return {
    ...(await tally(functions, (file) => sourceText(project, path.resolve(workspace.root, file)))),
    targetRuns: runsOf(target, files.get(targetFile), besideTarget),
    exits: generated("driver.c")?.functions.get("faultline_leave_input")?.runs ?? 0,
    reachedStubs: executable.stubs
      .map((name, index) => ({ name: executable.stubNames[index] ?? name, runs: stubRuns(name) }))
      .filter(({ runs }) => runs > 0),
  };
}
