import { existsSync } from "node:fs";
import path from "node:path";
import { clangCandidates } from "./clang-candidates";
import { DRY_RUN_ARGS, type DriverPlan, parseDriverPlan } from "./clang-driver";
import { findProgram, isExecutable, type Machine, thisMachine } from "./machine";
import { failureLine, probe } from "./probe";
import { NATIVE_WINDOWS, type Problem, type Search, toolchainOrThrow } from "./search";
import type { SystemPackage } from "./system-packages";

const OLDEST_CLANG = 12;
const FIRST_CLANG_WITH_RELOCATABLE_ASAN = 17;

/** A clang that can build fuzzers, with LLVM tools of the same version. Paths are absolute. */
export interface Clang {
  clang: string;
  clangxx: string;
  version: string;
  major: number;
  llvmCov: string;
  llvmProfdata: string;
  symbolizer: string;
  nm: string;
  /** Flags that every link of a sanitised program needs on this machine. */
  linkFlags: string[];
  /** Folders that a sandbox must be able to read to run these programs. */
  reads: string[];
}

let remembered: { key: string; clang: Clang } | undefined;

/** Finds clang, once per process. Throws a UserError that says what to install. */
export async function findClang(): Promise<Clang> {
  const machine = thisMachine();
  const key = JSON.stringify([machine.env.FAULTLINE_CLANG, machine.env.PATH]);
  if (remembered?.key !== key || !isExecutable(remembered.clang.clang)) {
    remembered = { key, clang: toolchainOrThrow(await searchClang(machine), machine) };
  }
  return remembered.clang;
}

/** Looks for the best complete clang. Without one, reports on the one that is easiest to mend. */
export async function searchClang(machine: Machine): Promise<Search<Clang>> {
  if (machine.platform === "win32") return { problem: NATIVE_WINDOWS };
  const chosen = machine.env.FAULTLINE_CLANG;
  if (chosen) return inspectChosen(chosen, machine);

  let incomplete: Problem | undefined;
  let unusable: string | undefined;
  for (const candidate of clangCandidates(machine)) {
    const result = await inspect(candidate, machine);
    if ("found" in result) return result;
    if ("problem" in result) incomplete ??= result.problem;
    else unusable ??= result.unusable;
  }

  // On Linux the package manager would only install the same unusable clang again.
  if (!incomplete && unusable && machine.platform !== "darwin") {
    return { problem: { cause: unusable, fix: "Install a newer clang, or set FAULTLINE_CLANG to one." } };
  }
  const packages: SystemPackage[] = [{ name: "clang" }, { name: "llvm" }, { name: "sanitizer runtime" }];
  if (machine.platform === "darwin") packages.push({ name: "lld" });
  const cause = unusable ?? "Fuzzing needs clang, which is not installed.";
  return { problem: incomplete ?? { cause, needs: { packages } } };
}

async function inspectChosen(chosen: string, machine: Machine): Promise<Search<Clang>> {
  const fix = "Set FAULTLINE_CLANG to a clang with libFuzzer, or unset it.";
  const file = chosen.includes("/") ? path.resolve(chosen) : findProgram(chosen, machine);
  if (!file || !isExecutable(file)) {
    return { problem: { cause: `FAULTLINE_CLANG names ${chosen}, which is not a program.`, fix } };
  }
  const result = await inspect(file, machine);
  return "unusable" in result ? { problem: { cause: result.unusable, fix } } : result;
}

/** A clang is unusable when no further package would make it able to fuzz. */
async function inspect(clang: string, machine: Machine): Promise<Search<Clang> | { unusable: string }> {
  const { output } = await probe(clang, DRY_RUN_ARGS, machine);
  const plan = parseDriverPlan(output);
  if (!plan) return { unusable: `${clang} cannot build fuzzers: ${failureLine(output)}.` };

  const { version, major } = plan;
  const hasRuntime = plan.runtimes.length > 0 && plan.runtimes.every((file) => existsSync(file));
  if (plan.isApple && !hasRuntime) return { unusable: "Apple's clang has no libFuzzer." };
  if (major < OLDEST_CLANG) {
    return { unusable: `${clang} is version ${version}; fuzzing needs ${OLDEST_CLANG} or later.` };
  }
  const clangxx = [
    path.join(path.dirname(clang), path.basename(clang).replace(/clang(\+\+)?/, "clang++")),
    path.join(plan.binFolder, "clang++"),
  ].find(isExecutable);
  if (!clangxx) return { unusable: `${clang} has no clang++ beside it.` };

  const missing: SystemPackage[] = [];
  const tools = await findLlvmTools(plan, machine);
  const linkFlags = linkFlagsFor(plan, machine);
  if (!tools) missing.push({ name: "llvm", major });
  if (!hasRuntime) missing.push({ name: "sanitizer runtime", major });
  if (lacksLibstdcxx(plan)) missing.push({ name: "libstdc++", major: plan.gccMajor });
  if (!linkFlags) missing.push({ name: "lld" });
  if (!tools || !linkFlags || missing.length > 0) {
    const parts = missing.map(({ name }) => (name === "llvm" ? "LLVM tools" : name));
    const cause = `clang ${version} (${clang}) is missing its ${parts.join(" and ")}.`;
    return { problem: { cause, needs: { packages: missing } } };
  }

  if (!plan.hasLinker) {
    const fix = "Put the folder that holds `ld` on PATH, or install binutils.";
    return { problem: { cause: `clang ${version} (${clang}) finds no linker.`, fix } };
  }

  const programs = [clang, clangxx, ...Object.values(tools)];
  const reads = [path.dirname(plan.binFolder), ...programs.map((file) => path.dirname(file))];
  return {
    found: { clang, clangxx, version, major, ...tools, linkFlags, reads: [...new Set(reads)] },
  };
}

async function findLlvmTools(plan: DriverPlan, machine: Machine) {
  const [llvmCov, llvmProfdata, symbolizer, nm] = await Promise.all(
    ["llvm-cov", "llvm-profdata", "llvm-symbolizer", "llvm-nm"].map((name) => findLlvmTool(name, plan, machine)),
  );
  if (!llvmCov || !llvmProfdata || !symbolizer || !nm) return undefined;
  return { llvmCov, llvmProfdata, symbolizer, nm };
}

/** The profile format changes between releases, so a tool of another version is of no use. */
async function findLlvmTool(name: string, plan: DriverPlan, machine: Machine) {
  const suffixed = `${name}-${plan.major}`;
  const beside = [suffixed, name].map((file) => path.join(plan.binFolder, file));
  const matching = beside.find(isExecutable) ?? findProgram(suffixed, machine);
  if (matching) return matching;

  const plain = findProgram(name, machine);
  if (!plain) return undefined;
  // llvm-profdata 16 and earlier know --version only after a subcommand.
  const args = name === "llvm-profdata" ? ["show", "--version"] : ["--version"];
  const { output } = await probe(plain, args, machine);
  return output.includes(`LLVM version ${plan.major}.`) ? plain : undefined;
}

/** clang takes the newest GCC that it sees, which may have been installed without its C++ library. */
function lacksLibstdcxx({ libstdcxxFolders }: DriverPlan): boolean {
  if (!libstdcxxFolders) return false;
  return !libstdcxxFolders.some((folder) =>
    ["libstdc++.so", "libstdc++.a"].some((name) => existsSync(`${folder}/${name}`)),
  );
}

/** Returns nothing when the linker that this clang needs is missing. */
function linkFlagsFor(plan: DriverPlan, machine: Machine): string[] | undefined {
  if (machine.platform !== "darwin") {
    // With vm.mmap_rnd_bits=32, the kernel may load a position-independent program into the fixed
    // heap of an older ASan. Only root can read that setting, so always load at a fixed address.
    return plan.major < FIRST_CLANG_WITH_RELOCATABLE_ASAN ? ["-no-pie"] : [];
  }
  if (plan.isApple) return [];

  // Apple's linker rejects libFuzzer's instrumentation, and Homebrew's libFuzzer needs its own libc++.
  const beside = path.join(plan.binFolder, "ld64.lld");
  const lld = isExecutable(beside) ? beside : findProgram("ld64.lld", machine);
  if (!lld) return undefined;
  const libcxx = path.join(plan.binFolder, "../lib/c++");
  const libcxxFlags = existsSync(libcxx) ? [`-L${libcxx}`, `-Wl,-rpath,${libcxx}`] : [];
  return ["-fuse-ld=lld", `--ld-path=${lld}`, ...libcxxFlags];
}
