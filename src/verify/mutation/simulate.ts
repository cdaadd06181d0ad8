import { availableParallelism } from "node:os";
import path from "node:path";
import { z } from "zod";
import { runProcess } from "../../process/run";
import { findSimulation } from "../../process/toolchain/simulation";
import { UserError } from "../../protocol/errors";
import type { RunContext } from "../../run/context";
import { assetPath } from "../../workspace/locations";
import { readText } from "../../workspace/text";
import { isInside } from "../../workspace/workspace";
import { type Design, rtlFiles } from "../design/design";
import { TEMPLATES } from "./verilate";

/** CPU time for one test on the unchanged design. */
const TEST_TIMEOUT_SECONDS = 120;
const TIMEOUT_HOURS = 12;
const MAX_WORKERS = 32;
const REPORT_LIMIT = 256 * 1024 * 1024;
const OUTPUT_SHOWN = 2000;
const RANDOM_RESET = { zeros: 0, random: 2 };

/** Some cocotb tests, and how they are run. Paths are absolute. */
export type Suite = {
  modules: string[];
  /** A regular expression, found in the `module.test` names of those that run. */
  filter: string;
  pythonPath: string[];
  /** Folders to import from when the tests' own and Faultline's lack a module. */
  packages?: string[];
  /** The folder whose files the tests see by relative paths. Without one they run in an empty folder. */
  folder?: string;
  /** Whether each test has a simulation of its own, or all share one in order, as under cocotb's runner. */
  isolated: boolean;
  seed: number;
  powerUp: keyof typeof RANDOM_RESET;
  plusargs?: string[];
  env?: Record<string, string>;
};

/** `check` is a failed check; an `accident` is any other way to fail that is not a hang. */
const status = z.enum(["passed", "check", "hang", "accident"]);

/** What one test made of one mutant, and the outputs that were not as on the unchanged design. */
export const verdictSchema = z.object({ test: z.string(), status, changed: z.array(z.string()) });
export type Verdict = z.infer<typeof verdictSchema>;

const reportSchema = z.object({
  /** The modules that did not load. */
  errors: z.array(z.object({ module: z.string(), message: z.string() })),
  /** Each test with no mutant. `outputs` has a checksum of each output's waveform. */
  unchanged: z.array(
    z.object({ test: z.string(), status, message: z.string(), outputs: z.record(z.string(), z.number()) }),
  ),
  unreliable: z.record(z.string(), z.string()),
  /** By the mutant's number. */
  verdicts: z.record(z.string(), z.array(verdictSchema)),
});
export type Simulated = z.infer<typeof reportSchema>;

export type Work = {
  program: string;
  /** Each with the tests that it is already known to survive. */
  mutants?: { number: number; survived: string[] }[];
  /** Each simulation leaves its coverage in a new folder inside this one. */
  coverage?: string;
  onTried?(): void;
};

/** Runs a suite with no mutant, and then with each of the mutants until a test kills it. */
export async function simulate(run: RunContext, design: Design, suite: Suite, work: Work): Promise<Simulated> {
  const tools = await findSimulation();
  const { workspace } = run;
  const runner = assetPath(TEMPLATES, "mutation_runner.py");
  const dataFiles = Object.entries(design.dataFiles).map(async ([name, file]) => [
    name,
    await readText(workspace.absolute(file), file),
  ]);
  const job = {
    ...workingFolder(workspace.root, suite.folder, design),
    program: work.program,
    arguments: [
      `+verilator+rand+reset+${RANDOM_RESET[suite.powerUp]}`,
      // Verilator takes 0 to mean "any seed", and refuses more than 31 bits.
      `+verilator+seed+${(suite.seed % (2 ** 31 - 1)) + 1}`,
      // The design's own $error must not end a test.
      "+verilator+error+limit+1000000000",
      ...(suite.plusargs ?? []),
    ],
    top: design.top,
    outputs: design.ports
      .filter(({ direction, dimensions }) => direction !== "input" && dimensions.length === 0)
      .map(({ name }) => name),
    data_files: Object.fromEntries(await Promise.all(dataFiles)),
    modules: suite.modules,
    filter: suite.filter,
    python_path: suite.pythonPath,
    packages: suite.packages ?? [],
    isolated: suite.isolated,
    seed: suite.seed,
    timeout: TEST_TIMEOUT_SECONDS,
    workers: Math.min(availableParallelism(), MAX_WORKERS),
    mutants: work.mutants ?? [],
    coverage: work.coverage ?? null,
  };
  const result = await runProcess({
    command: tools.python,
    args: [runner],
    cwd: path.dirname(runner),
    env: { ...suite.env, ...tools.env, PYTHONDONTWRITEBYTECODE: "1", PYTHONOPTIMIZE: undefined },
    input: JSON.stringify(job),
    timeoutMs: TIMEOUT_HOURS * 3_600_000,
    signal: run.signal,
    reads: [
      ...[...tools.reads, path.dirname(runner), work.program, ...suite.pythonPath, ...job.packages],
      ...(suite.folder ? [job.root] : rtlFiles(design).map((file) => workspace.absolute(file))),
    ],
    writes: work.coverage ? [work.coverage] : [],
    sandbox: run.sandbox,
    makesLinks: suite.folder !== undefined,
    outputLimit: REPORT_LIMIT,
    onLine: (line) => line === "tried" && work.onTried?.(),
  });
  if (result.timedOut)
    throw new UserError(`The mutants took over ${TIMEOUT_HOURS} hours. Try fewer, or shorter tests.`);
  if (result.exitCode !== 0) throw new UserError(`The tests could not be run. ${result.stderr.slice(-OUTPUT_SHOWN)}`);
  return reportSchema.parse(JSON.parse(result.stdout.slice(result.stdout.indexOf("{"))));
}

/** Each run gets a new `folder` in a tree of links to `root`. With no root, it lies deep enough for the data files. */
function workingFolder(root: string, folder: string | undefined, design: Design): { root: string; folder: string } {
  if (folder !== undefined) {
    return isInside(root, folder) ? { root, folder: path.relative(root, folder) } : { root: folder, folder: "" };
  }
  const climbs = Object.keys(design.dataFiles).map((name) => name.split("../").length - 1);
  return { root: "/dev/null", folder: "below/".repeat(Math.max(0, ...climbs)) };
}

/** The `filter` that picks these tests and no others. */
export function exactly(tests: string[]): string {
  return `^(${tests.map((name) => name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|")})$`;
}
