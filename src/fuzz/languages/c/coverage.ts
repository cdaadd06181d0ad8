import { randomUUID } from "node:crypto";
import { rm } from "node:fs/promises";
import path from "node:path";
import type { Coverage, Site } from "../language";
import { type Fuzzer, REPLAY_TIMEOUT, runFuzzer, skipVariables } from "./libfuzzer";
import type { Executable } from "./link";
import { type PlacedDefinition, reachableUnder } from "./preprocessed";
import { isUserCode, type Project, runTool, sourceText } from "./project";

const EXPORT_LIMIT = 256 * 1024 * 1024;
const REPLAY_TIMEOUT_MS = 10 * 60_000;
const MOST_GAPS = 12;

interface FileCounts {
  lines: Map<number, number>;
  branches: { line: number; taken: boolean }[];
  functions: Map<string, number>;
}

function parseLcov(text: string): Map<string, FileCounts> {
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
      counts?.branches.push({ line: Number(fields[0]), taken: Number(fields[3]) > 0 });
    } else if (key === "FNDA") {
      // A static function is named `file.c:name`, once for each file that includes it.
      const name = value.split(/[,:;]/).at(-1) ?? "";
      counts?.functions.set(name, (counts.functions.get(name) ?? 0) + Number(fields[0]));
    }
  }
  return files;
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

async function countsOver(fuzzer: Fuzzer, corpus: string): Promise<Map<string, FileCounts> | undefined> {
  const { project, executable } = fuzzer;
  const folder = path.join(project.run.dir, `profile-${randomUUID()}`);
  const [raw, merged] = [path.join(folder, "raw"), path.join(folder, "merged")];
  try {
    const { exitCode } = await runFuzzer(
      fuzzer,
      ["-runs=0", REPLAY_TIMEOUT, "-close_fd_mask=3", corpus, fuzzer.seeds],
      {
        env: { ...skipVariables(fuzzer.skips), LLVM_PROFILE_FILE: raw },
        writes: [folder, corpus],
        timeoutMs: REPLAY_TIMEOUT_MS,
      },
    );
    if (exitCode !== 0) return undefined;
    await runTool(project, project.clang.llvmProfdata, ["merge", "-sparse", raw, "-o", merged]);
    const args = ["export", "-format=lcov", `-instr-profile=${merged}`, executable.path];
    const exported = await runTool(project, project.clang.llvmCov, args, { outputLimit: EXPORT_LIMIT });
    if (exported.exitCode !== 0) throw new Error(`llvm-cov failed: ${exported.stderr.trim()}`);
    return parseLcov(exported.stdout);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/** Measures what the corpus covers of the user's code that the target can reach. Undefined if an input in it crashes. */
export async function measureCoverage(fuzzer: Fuzzer, corpus: string, target: Site): Promise<Coverage | undefined> {
  const { project, executable } = fuzzer;
  const { workspace } = project.run;
  // Short inputs that ran before a crash made the fuzzer pass over them still count. libFuzzer always adds the empty one.
  const withShortInputs = { ...fuzzer, skips: { ...fuzzer.skips, leastSize: 1 } };
  const files =
    (fuzzer.skips.leastSize > 1 && (await countsOver(withShortInputs, corpus))) || (await countsOver(fuzzer, corpus));
  if (!files) return undefined;

  const stubFile = [...files].find(
    ([file]) => file.startsWith(project.buildFolder) && path.basename(file) === "stubs.c",
  )?.[1];
  const stubRuns = (name: string) => stubFile?.functions.get(name) ?? 0;
  const coverage: Coverage = {
    lines: { covered: 0, total: 0 },
    branches: { covered: 0, total: 0 },
    targetRuns: files.get(path.resolve(workspace.root, target.file))?.functions.get(target.function) ?? 0,
    gaps: [],
    reachedStubs: executable.stubs.map((name) => ({ name, runs: stubRuns(name) })).filter(({ runs }) => runs > 0),
  };
  for (const { name, kind, file, line, endLine } of reachableCode(project, executable, target.function)) {
    const counts = files.get(file);
    if (!counts || kind !== "function") continue;
    const lines = Array.from({ length: endLine - line + 1 }, (_, offset) => counts.lines.get(line + offset)).filter(
      (count) => count !== undefined,
    );
    const branches = counts.branches.filter((branch) => branch.line >= line && branch.line <= endLine);
    const covered = lines.filter((count) => count > 0).length;
    coverage.lines.covered += covered;
    coverage.lines.total += lines.length;
    coverage.branches.covered += branches.filter(({ taken }) => taken).length;
    coverage.branches.total += branches.length;
    if (covered === lines.length) continue;

    const stop = branches.find((branch) => !branch.taken && counts.lines.get(branch.line))?.line ?? line;
    const code = (await sourceText(project, file)).split("\n", stop).at(-1)?.trim() ?? "";
    coverage.gaps.push({
      function: name,
      file: workspace.relative(file),
      line: stop,
      missedLines: lines.length - covered,
      code: code.slice(0, 200),
    });
  }
  return { ...coverage, gaps: coverage.gaps.sort((a, b) => b.missedLines - a.missedLines).slice(0, MOST_GAPS) };
}
