/** Finding a tool is not proof that it works, so Check Toolchain gives each a small real job. */
import { mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { assetPath } from "../../workspace/locations";
import type { Clang } from "./clang";
import { environmentNeeds, findEnvironment } from "./conda-environment";
import { cacheFolder, findProgram, type Machine } from "./machine";
import { failureLine, probe } from "./probe";
import type { Problem } from "./search";
import { ICARUS_ENVIRONMENT, SIMULATION_ENVIRONMENT, type Simulation } from "./simulation";

/** Builds a fuzzer, measures its coverage and has it catch an overflow. Returns what went wrong. */
export function tryClang(clang: Clang, machine: Machine): Promise<Problem | undefined> {
  const failed = (what: string, output: string): Problem => ({
    cause: `clang ${clang.version} (${clang.clang}) ${what}: ${failureLine(output)}`,
    fix: "Reinstall it, or set FAULTLINE_CLANG to another clang.",
  });

  return inScratchFolder(machine, async (inScratch) => {
    const source = assetPath("src/process/toolchain/templates/trial_fuzzer.cc");
    const fuzzer = inScratch("fuzzer");
    const flags = [
      "-g",
      "-fsanitize=fuzzer,address,undefined",
      ...["-fprofile-instr-generate", "-fcoverage-mapping"],
      ...clang.linkFlags,
    ];
    const build = await probe(clang.clangxx, [...flags, source, "-o", fuzzer], machine);
    if (!build.ok) return failed("cannot build a fuzzer", build.output);

    const rawProfile = inScratch("run.profraw");
    const runOn = async (input: string) => {
      await writeFile(inScratch("input"), input);
      return probe(fuzzer, [inScratch("input")], machine, {
        ASAN_OPTIONS: "abort_on_error=0",
        ASAN_SYMBOLIZER_PATH: clang.symbolizer,
        DEBUGINFOD_URLS: "",
        LLVM_PROFILE_FILE: rawProfile,
      });
    };

    const clean = await runOn("");
    if (clean.output.includes("LeakSanitizer does not work under ptrace")) {
      const cause = "LeakSanitizer cannot run: this process is being traced, or may not use ptrace.";
      return { cause, fix: "Start Faultline outside the debugger, or allow ptrace in the container." };
    }
    if (!clean.ok) return failed("builds fuzzers that do not run", clean.output);

    const profile = inScratch("run.profdata");
    const merge = await probe(clang.llvmProfdata, ["merge", rawProfile, "-o", profile], machine);
    const coverage = merge.ok
      ? await probe(clang.llvmCov, ["report", fuzzer, `-instr-profile=${profile}`], machine)
      : merge;
    if (!coverage.ok) return failed("cannot measure coverage", coverage.output);

    const { output } = await runOn("x");
    if (!output.includes("heap-buffer-overflow")) return failed("missed an overflow", output);
    if (!/trial_fuzzer\.cc:\d+/.test(output)) {
      return failed("reports crashes without source lines", `${clang.symbolizer} gave none.`);
    }
    return undefined;
  });
}

/** Starts cocotb, each simulator, and Verilator's C++ compiler. A whole simulation would take twenty seconds. */
export async function trySimulation(simulation: Simulation, machine: Machine): Promise<Problem | undefined> {
  const { icarus, env } = simulation;
  const failures = [
    { spec: SIMULATION_ENVIRONMENT, cause: await simulationFailure(simulation, machine) },
    { spec: ICARUS_ENVIRONMENT, cause: icarus && (await icarusFailure(icarus.iverilog, env, machine)) },
  ];
  const { spec, cause } = failures.find((each) => each.cause) ?? {};
  if (!spec || !cause) return undefined;
  const own = findEnvironment(spec, machine);
  if (!own) return { cause, needs: await environmentNeeds(spec, machine) };
  const first = machine.platform === "darwin" ? "Run `xcode-select --install`. If that fails, delete" : "Delete";
  return { cause, fix: `${first} ${own} and run \`faultline doctor --install\`.` };
}

async function simulationFailure(simulation: Simulation, machine: Machine) {
  const { verilator, python, env } = simulation;
  const imports = "import cocotb, cocotb_tools.runner, pytest";
  const cocotb = await probe(python, ["-c", imports], machine, env);
  if (!cocotb.ok) return `${python} cannot load cocotb and pytest: ${failureLine(cocotb.output)}`;
  return verilator && verilatorFailure(verilator, env, machine);
}

function icarusFailure(iverilog: string, env: Simulation["env"], machine: Machine) {
  return inScratchFolder(machine, async (inScratch) => {
    const source = assetPath("src/verify/simulators/icarus/templates/trial_design.v");
    const build = await probe(iverilog, ["-o", inScratch("design"), source], machine, env);
    const vvp = path.join(path.dirname(iverilog), "vvp");
    const { output } = build.ok ? await probe(vvp, [inScratch("design")], machine, env) : build;
    return output.includes("unset is x") ? undefined : `${iverilog} cannot simulate: ${failureLine(output)}`;
  });
}

async function verilatorFailure(verilator: string, env: Simulation["env"], machine: Machine) {
  const root = await probe(verilator, ["--getenv", "VERILATOR_ROOT"], machine, env);
  if (!root.ok) return `${verilator} does not run: ${failureLine(root.output)}`;

  const rulesFile = path.join(root.output.split("\n")[0] ?? "", "include/verilated.mk");
  const rules = await readFile(rulesFile, "utf8").catch(() => "");
  const name = /^CXX\s*[?:]?=\s*(\S+)/m.exec(rules)?.[1];
  if (!name) return `Verilator's installation lacks ${rulesFile}.`;
  const compiler = path.isAbsolute(name) ? name : findProgram(name, { ...machine, env });
  if (!compiler) return `Verilator builds with ${name}, which is not installed.`;

  return inScratchFolder(machine, async (inScratch) => {
    const source = assetPath("src/process/toolchain/templates/trial_program.cc");
    const build = await probe(compiler, [source, "-o", inScratch("program")], machine, env);
    return build.ok ? undefined : `${compiler} cannot compile C++: ${failureLine(build.output)}`;
  });
}

async function inScratchFolder<Result>(
  machine: Machine,
  work: (inScratch: (name: string) => string) => Promise<Result>,
): Promise<Result> {
  // The cache comes first because hardened machines do not run programs from /tmp.
  const cache = cacheFolder(machine);
  const folder = await mkdir(cache, { recursive: true })
    .then(() => mkdtemp(path.join(cache, "trial-")))
    .catch(() => mkdtemp(path.join(tmpdir(), "faultline-trial-")));
  try {
    return await work((name) => path.join(folder, name));
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
