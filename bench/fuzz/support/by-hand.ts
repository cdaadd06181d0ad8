// Builds and runs fuzzers as a maintainer would, with clang alone.
import { randomUUID } from "node:crypto";
import { mkdir, readdir, readFile, rm } from "node:fs/promises";
import path from "node:path";
import { execa } from "execa";
import { UNDEFINED_CHECKS } from "../../../src/fuzz/languages/c/engine/instrumentation";
import { findClang } from "../../../src/process/toolchain/clang";
import type { Library } from "./libraries";

/** As libFuzzer's manual builds a fuzzer, with the checks that Faultline makes. */
export const FUZZ_FLAGS = ["-g", "-O1", `-fsanitize=fuzzer-no-link,address,${UNDEFINED_CHECKS.join(",")}`];
export const COVERAGE_FLAGS = ["-fprofile-instr-generate", "-fcoverage-mapping"];
const QUIET = ["-close_fd_mask=3", "-detect_leaks=0"];

/** The objects of one library, built with one set of flags. */
export interface Build {
  tree: string;
  scratch: string;
  library: Pick<Library, "sources" | "flags">;
  flags: string[];
  objects: Map<string, string>;
}

async function compileFile(build: Omit<Build, "objects">, file: string, extra: readonly string[] = []) {
  const object = path.join(build.scratch, `${randomUUID()}.o`);
  const args = ["-w", ...build.flags, ...build.library.flags, ...extra, "-c", file, "-o", object];
  await execa((await findClang()).clang, args, { cwd: build.tree });
  return object;
}

export async function buildLibrary(build: Omit<Build, "objects">): Promise<Build> {
  const objects = new Map<string, string>();
  for (const file of build.library.sources) objects.set(file, await compileFile(build, file));
  return { ...build, objects };
}

/** Links a harness, or a program with its own `main`, with the library, less any source that the harness includes. */
export async function linkHarness(build: Build, files: readonly string[]): Promise<string> {
  const text = await readFile(path.resolve(build.tree, files[0] ?? ""), "utf8");
  const objects = [...build.objects].flatMap(([file, object]) => (text.includes(`#include "${file}"`) ? [] : object));
  for (const file of files) objects.push(await compileFile(build, file, ["-iquote", "."]));
  const program = path.join(build.scratch, randomUUID());
  const { clangxx, linkFlags } = await findClang();
  const driver = text.includes("LLVMFuzzerTestOneInput") ? ["-fsanitize=fuzzer"] : [];
  const args = [...build.flags, ...driver, ...linkFlags, ...objects, ...build.library.flags, "-o", program];
  await execa(clangxx, ["-w", ...args], { cwd: build.tree });
  return program;
}

/** Fuzzes for so many seconds, starting again after each crash as Faultline does. Returns the executions. */
export async function fuzzByHand(
  program: string,
  corpus: string,
  { seconds, seed, args = [] }: { seconds: number; seed: number; args?: string[] },
): Promise<{ executions: number; seconds: number }> {
  const [start, artifacts] = [performance.now(), `${corpus}.artifacts`];
  const spent = () => (performance.now() - start) / 1000;
  await mkdir(corpus, { recursive: true });
  let executions = 0;
  for (let attempt = 0; seconds - spent() > 0.3; attempt++) {
    await mkdir(artifacts);
    const all = [...QUIET, "-timeout=5", "-print_final_stats=1", `-seed=${seed + 1000 * attempt}`, ...args, corpus];
    const env = { ASAN_OPTIONS: "detect_leaks=0:symbolize=0:allocator_may_return_null=1" };
    const timeout = Math.round((seconds - spent()) * 1000);
    const { stderr } = await execa(program, all, { cwd: artifacts, env, timeout, killSignal: "SIGINT", reject: false });
    executions += Number(/number_of_executed_units: (\d+)/.exec(stderr)?.[1] ?? 0);
    // A seed that crashes would end every attempt. A corpus names its files by the same digest.
    for (const name of await readdir(artifacts)) await rm(path.join(corpus, name.slice(-40)), { force: true });
    await rm(artifacts, { recursive: true });
  }
  return { executions, seconds: spent() };
}

/** What a corpus covers of the library's sources, under a program built with `COVERAGE_FLAGS`. */
export async function coverageOf(build: Build, program: string, corpus: string) {
  const { llvmCov, llvmProfdata } = await findClang();
  const folder = path.join(build.scratch, randomUUID());
  const [raw, merged] = [path.join(folder, "raw"), path.join(folder, "merged")];
  await mkdir(folder);
  for (;;) {
    const args = ["-runs=0", "-timeout=10", ...QUIET, corpus];
    const { failed, stderr } = await execa(program, args, {
      cwd: folder,
      env: { LLVM_PROFILE_FILE: raw },
      reject: false,
    });
    if (!failed) break;
    const crashing = /Test unit written to \S+-([\da-f]{40})/.exec(stderr)?.[1];
    if (!crashing) throw new Error(`The coverage run failed: ${stderr.slice(-500)}`);
    await rm(path.join(corpus, crashing));
  }
  await execa(llvmProfdata, ["merge", "-sparse", raw, "-o", merged]);
  const files = build.library.sources.map((file) => path.join(build.tree, file));
  const { stdout } = await execa(llvmCov, ["export", "-format=lcov", `-instr-profile=${merged}`, program, ...files]);
  const records = stdout.split("end_of_record");
  return {
    branches: [...stdout.matchAll(/^BRH:(\d+)/gm)].reduce((sum, [, hit]) => sum + Number(hit), 0),
    reaches: (file: string, line: number): boolean =>
      records.some((record) => record.includes(`/${file}\n`) && new RegExp(`^DA:${line},[1-9]`, "m").test(record)),
  };
}
