// Mutation testing through `faultline grade`: what it tells apart, how fast it is, and that it copes with real RTL.
import { copyFile, readFile, rm, writeFile } from "node:fs/promises";
import path from "node:path";
import { execa } from "execa";
import { glob } from "tinyglobby";
import { findSimulation } from "../../src/process/toolchain/simulation";
import type { GradeReport } from "../../src/protocol/grade";
import { applyEdits, findMutants, type Mutant } from "../../src/verify/mutation/mutants";
import { assetPath } from "../../src/workspace/locations";
import type { Benchmark, Figure } from "../figures";
import { median, timed } from "../statistics";
import { folderOf, IBEX, inCopyOf, MOR1KX, SERV } from "./projects";

const MUTANTS = 200;
const SAMPLE_OF_EACH_VERDICT = 5;
const TIMED_MODULE = "rtl/verilog/mor1kx_decode.v";
const REAL_MODULES = [
  [SERV, "rtl/serv_top.v"],
  [IBEX, "rtl/ibex_id_stage.sv"],
  [MOR1KX, "rtl/verilog/mor1kx_execute_alu.v"],
] as const;

async function grade(cwd: string, args: string[], cycles = 0): Promise<GradeReport> {
  const env = { FAULTLINE_HOME: path.join(cwd, "../home"), CYCLES: String(cycles) };
  const cli = [assetPath("dist/cli.js"), "grade", ...args, "--json"];
  const { stdout, stderr, exitCode } = await execa(process.execPath, cli, { cwd, env, stdin: "ignore", reject: false });
  if (exitCode !== 0 && exitCode !== 1) throw new Error(stderr);
  return JSON.parse(stdout);
}

async function fifoFigures(root: string): Promise<Figure[]> {
  const figure = async (measure: string, tests: string, target: NonNullable<Figure["target"]>) => {
    const { mutation, coverage } = await grade(root, ["fifo.sv", "--tests", tests]);
    const detail = `${mutation.killed} of ${mutation.total} mutants; ${coverage.lines.covered} of ${coverage.lines.total} lines`;
    return { measure, value: (100 * mutation.killed) / mutation.total, unit: "%", target, detail };
  };
  return [
    await figure("FIFO mutants killed by a scoreboard", "test_scoreboard.py", { atLeast: 85 }),
    await figure("The same stimulus, asserting nothing", "test_nothing.py", { atMost: 10 }),
  ];
}

async function readState(root: string, pattern: string) {
  const [file = ""] = await glob(`.faultline/build/${pattern}`, { cwd: root, dot: true, absolute: true });
  return JSON.parse(await readFile(file, "utf8"));
}

/** Puts the test that fits any design in `root`, with the port map that it reads, and leaves no build behind. */
async function addRecordedTest(root: string, file: string): Promise<string[]> {
  const design = [file, "--top", path.parse(file).name];
  await writeFile(path.join(root, "test_idle.py"), "import cocotb\n@cocotb.test()\nasync def idle(dut): pass\n");
  await grade(root, [...design, "--tests", "test_idle.py", "--max-mutants", "1"]);
  await writeFile(path.join(root, "design.json"), JSON.stringify(await readState(root, "grade/*/bench/design.json")));
  await copyFile(assetPath("bench/verify/mutation/test_recorded.py"), path.join(root, "test_recorded.py"));
  return [...design, "--tests", "test_recorded.py"];
}

/** The mutants that the last grade ran. */
async function mutantsRun(root: string): Promise<Mutant[]> {
  const { top, files, includes, include_dirs } = JSON.parse(
    await readFile(path.join(root, "design.json"), "utf8"),
  ).sources;
  const read = async (file: string) => [file, await readFile(path.join(root, file), "utf8")] as const;
  const texts = new Map(await Promise.all([...files, ...includes].map(read)));
  const sources = { top, files, includes, includeDirs: include_dirs, dataFiles: {}, defines: {}, overrides: {} };
  const ids: string[] = (await readState(root, "verify/mutants/*/*/viable.json")).ids.sort().slice(0, MUTANTS);
  const all = findMutants({ ...sources, language: "systemverilog" }, texts);
  return ids.flatMap((id) => all.filter((mutant) => mutant.id === id));
}

async function speedFigures(root: string): Promise<Figure[]> {
  const cycles = 300;
  const tools = await findSimulation();
  const rebuild = async (more = {}) => {
    // Unoptimised, as Faultline's build is, and with a warm ccache.
    const make = { MAKEFLAGS: "OBJCACHE=ccache OPT_FAST=-O0 OPT_GLOBAL=-O0", CCACHE_DIR: path.join(root, "../ccache") };
    const env = { ...tools.env, ...make, CYCLES: String(cycles), ...more };
    const { stdout } = await execa(tools.python, [assetPath("bench/verify/mutation/rebuild.py")], { cwd: root, env });
    return stdout.trim().split("\n").at(-1);
  };
  const args = await addRecordedTest(root, TIMED_MODULE);
  await rebuild({ RECORD: "1" });
  await rm(path.join(root, ".faultline"), { recursive: true });
  const ours = await timed(() => grade(root, [...args, "--max-mutants", String(MUTANTS)], cycles));
  const { killed, total, survivors } = ours.result.mutation;
  if (total !== MUTANTS) throw new Error(`${TIMED_MODULE} has only ${total} mutants.`);

  const verdictOf = ({ id }: Mutant) => (survivors.some((each) => each.id === id) ? "survived" : "killed");
  const mutants = await mutantsRun(root);
  const sample = ["killed", "survived"].flatMap((verdict) =>
    mutants.filter((mutant) => verdictOf(mutant) === verdict).slice(0, SAMPLE_OF_EACH_VERDICT),
  );
  const times: number[] = [];
  let agreed = 0;
  for (const mutant of sample) {
    const file = path.join(root, mutant.file);
    const original = await readFile(file, "utf8");
    await writeFile(file, applyEdits(original, mutant.edits));
    const { result, ms } = await timed(rebuild);
    await writeFile(file, original);
    console.error(`${mutant.file}:${mutant.line} ${mutant.change}: ${verdictOf(mutant)}; rebuilt, ${result}`);
    times.push(ms);
    agreed += Number(result === verdictOf(mutant));
  }
  const seconds = (ms: number) => `${(ms / 1000).toFixed(1)} s`;
  return [
    {
      measure: `${MUTANTS} mutants, against a cached rebuild and run for each`,
      ...{ value: (MUTANTS * median(times)) / ours.ms, unit: "×", target: { atLeast: 15 } },
      detail: `${seconds(ours.ms)} in all, ${killed} killed; a rebuild and run takes ${seconds(median(times))}`,
    },
    {
      measure: "The same verdict from a rebuild",
      ...{ value: (100 * agreed) / sample.length, unit: "%", target: { atLeast: 100 } },
      detail: `${agreed} of ${sample.length}`,
    },
  ];
}

/** `grade` itself compares each output's waveform on the two builds, and says so in a note if they differ. */
async function realFigure(): Promise<Figure> {
  const details: string[] = [];
  let same = 0;
  for (const [project, file] of REAL_MODULES) {
    await inCopyOf(await folderOf(project), async (root) => {
      const { tests, failures, mutation, notes } = await grade(root, await addRecordedTest(root, file), 40);
      const { ids, uncompiled } = await readState(root, "verify/mutants/*/*/viable.json");
      console.error([file, ...failures.map(({ message }) => message), ...notes].join("\n  "));
      same += Number(tests.passed === 1 && !notes.some((note) => note.includes("matches_the_recording")));
      details.push(`${path.parse(file).name}: ${mutation.total} run of ${ids.length}, ${uncompiled} not compiling`);
    });
  }
  const measure = "Real modules that behave the same with their mutants built in and off";
  return { measure, value: same, unit: "", target: { atLeast: REAL_MODULES.length }, detail: details.join("; ") };
}

const benchmark: Benchmark = async () => [
  ...(await inCopyOf(assetPath("test/verify/mutation/fixtures"), fifoFigures)),
  ...(await inCopyOf(await folderOf(MOR1KX), speedFigures)),
  await realFigure(),
];

export default benchmark;
