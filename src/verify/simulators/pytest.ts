import { existsSync } from "node:fs";
import { copyFile, mkdir, readdir } from "node:fs/promises";
import path, { posix } from "node:path";
import { z } from "zod";
import { runProcess } from "../../process/run";
import { findSimulation } from "../../process/toolchain/simulation";
import { UserError } from "../../protocol/errors";
import type { RunContext } from "../../run/context";
import { assetPath } from "../../workspace/locations";
import { readStored } from "../../workspace/stored-files";
import { isInside, realPath } from "../../workspace/workspace";
import { type Design, rtlFiles } from "../design/design";
import { simulatorNamed } from "./choose";
import type { TestFailure, TestOptions, TestResult, TestRun } from "./results";
import { withScratch } from "./scratch";

const BUILD_TIMEOUT_MINUTES = 30;
const DEFAULT_TEST_TIMEOUT_S = 60;
/** A backstop for Python that hangs outside any simulation, as a multiple of one test's limit. */
const SESSION_TIMEOUT_FACTOR = 20;
const OUTPUT_SHOWN = 2000;
const PYTEST_NO_TESTS = 5;

const orUndefined = <T extends z.ZodType>(schema: T) => schema.nullish().transform((value) => value ?? undefined);

const failureSchema = z.object({
  kind: z.enum(["check", "rtl-assertion", "timeout", "crash"]),
  message: z.string(),
  place: orUndefined(z.string()),
  time_ps: orUndefined(z.number()),
  signal: orUndefined(z.string()),
  expected: orUndefined(z.string()),
  actual: orUndefined(z.string()),
  recent_cycles: orUndefined(z.string()),
  waveform: orUndefined(z.string()),
  evidence: z.record(z.string(), z.unknown()),
});

/** report.json, as bench/plugin.py writes it. */
const REPORT = {
  version: 1,
  schema: z.object({
    tests: z.array(
      z.object({
        id: z.string(),
        status: z.enum(["passed", "failed", "skipped"]),
        simulated: z.boolean().default(false),
        checkpoints: z.record(z.string(), z.number()).default({}),
        failure: failureSchema.optional(),
      }),
    ),
    errors: z.array(z.string()),
    checkpoints: z.array(z.string()),
  }),
};

function buildFolder(run: RunContext, design: Design): string {
  return run.workspace.statePath("build", "verify", "designs", encodeURIComponent(design.outDir));
}

type PythonCall = { args: string[]; cwd: string; env?: Record<string, string>; writes: string[]; timeoutMs: number };

async function python(run: RunContext, design: Design, call: PythonCall) {
  const tools = await findSimulation();
  const inWorkspace = [design.outDir, ...rtlFiles(design)].map((file) => run.workspace.absolute(file));
  return runProcess({
    ...call,
    command: tools.python,
    env: {
      ...tools.env,
      PYTHONDONTWRITEBYTECODE: "1",
      PYTEST_DISABLE_PLUGIN_AUTOLOAD: "1",
      PYTEST_ADDOPTS: undefined,
      PYTHONOPTIMIZE: undefined,
      ...call.env,
    },
    signal: run.signal,
    reads: [...tools.reads, call.cwd, buildFolder(run, design), ...inWorkspace],
    sandbox: run.sandbox,
  });
}

/**
 * Compiles the design unless it is unchanged. Only this step may write to the cache that workspaces share,
 * so it runs Faultline's own copy of the testbench and no Python from {OUT}.
 */
export async function buildSimulation(run: RunContext, design: Design): Promise<void> {
  const folder = buildFolder(run, design);
  const result = await python(run, design, {
    args: ["-m", "bench", folder],
    cwd: assetPath("src/verify/python"),
    env: { BENCH_FOLDER: run.workspace.absolute(posix.join(design.outDir, "bench")) },
    writes: [folder, ...(await findSimulation()).writes],
    timeoutMs: BUILD_TIMEOUT_MINUTES * 60_000,
  });
  if (result.timedOut) {
    throw new UserError(`${design.top} did not build in ${BUILD_TIMEOUT_MINUTES} minutes. Verify a smaller module.`);
  }
  if (result.exitCode !== 0) throw new UserError(result.stderr.trim().slice(-OUTPUT_SHOWN));
}

/** Runs pytest on a design that is built, with a new folder for its results so that none can be stale. */
export function runPytest(run: RunContext, design: Design, options: TestOptions): Promise<TestRun> {
  const { tests = [], seed = 1, timeoutSeconds = DEFAULT_TEST_TIMEOUT_S } = options;
  return withScratch(run, async (results) => {
    const args = [
      ...["-m", "pytest", "-q", "--tb=short", "-p", "no:cacheprovider", "--continue-on-collection-errors"],
      // Named, since pytest would not find them for tests that lie outside {OUT}.
      ...["-c", "pytest.ini", "-p", "bench.plugin"],
      ...[`--seed=${seed}`, `--sim-timeout=${timeoutSeconds}`, ...(options.waveform ? ["--waves"] : [])],
      ...[`--build-dir=${buildFolder(run, design)}`, `--results-dir=${results}`],
      ...tests.map((test) => `./${test}`),
    ];
    const cwd = run.workspace.absolute(design.outDir);
    const limitSeconds = timeoutSeconds * SESSION_TIMEOUT_FACTOR;
    const result = await python(run, design, { args, cwd, writes: [results], timeoutMs: limitSeconds * 1000 });
    const report = (await readStored(path.join(results, "report.json"), REPORT)) ?? {
      tests: [],
      errors: [],
      checkpoints: [],
    };

    const explained = report.errors.length > 0 || report.tests.some(({ status }) => status === "failed");
    const finished = result.exitCode === 0 || result.exitCode === PYTEST_NO_TESTS;
    if (result.timedOut) {
      report.errors.push(`The tests were still running after ${limitSeconds} s. Look for an endless loop.`);
    } else if (!finished && !explained) {
      report.errors.push(`${result.stdout}\n${result.stderr}`.trim().slice(-OUTPUT_SHOWN));
    }

    const testResults: TestResult[] = [];
    for (const { failure, ...test } of report.tests) {
      testResults.push({
        ...test,
        seed,
        failure: failure && (await toFailure(run, failure, results)),
        reproduce: `pytest ${shellWord(posix.join(design.outDir, test.id))} --seed ${seed} --waves`,
      });
    }
    const folders = (await readdir(results)).filter((name) => name.startsWith("run-"));
    const coverage = await (await simulatorNamed(run, design.simulator)).readCoverage(
      design,
      folders.map((name) => path.join(results, name)),
    );
    return { tests: testResults, errors: report.errors, checkpoints: report.checkpoints, coverage };
  });
}

async function toFailure(run: RunContext, failure: z.infer<typeof failureSchema>, results: string) {
  const { place, time_ps, recent_cycles, waveform, ...rest } = failure;
  const [, file, line] = /^(.*):(\d+)$/.exec(place ?? "") ?? [];
  return {
    ...rest,
    at: file === undefined ? undefined : { file, line: Number(line) },
    timeNs: time_ps === undefined ? undefined : time_ps / 1000,
    recentCycles: recent_cycles,
    waveform: waveform && (await keepWaveform(run, waveform, results)),
  } satisfies TestFailure;
}

/** Copies a waveform to the run's folder. Tests could forge the report, so only a real file of theirs is taken. */
async function keepWaveform(run: RunContext, file: string, results: string): Promise<string | undefined> {
  if (!existsSync(file) || !isInside(results, realPath(file))) return undefined;
  const kept = path.join(run.dir, "waves", `${path.basename(path.dirname(file))}.vcd`);
  await mkdir(path.dirname(kept), { recursive: true });
  await copyFile(file, kept);
  return run.workspace.relative(kept);
}

function shellWord(word: string): string {
  const safe = word.startsWith("-") ? `./${word}` : word;
  return /^[\w./:-]+$/.test(safe) ? safe : `'${safe.replaceAll("'", `'\\''`)}'`;
}
