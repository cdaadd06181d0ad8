import { cpSync, readdirSync, readFileSync, rmSync } from "node:fs";
import path from "node:path";
import { execa } from "execa";
import { findClang } from "../../../src/process/toolchain/clang";
import { tempFolder } from "../../support/temp-workspace";

/** The text of every file under a folder, by its path there. */
export function filesUnder(folder: string): Record<string, string> {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const files = entries.map((entry) => path.join(entry.parentPath, entry.name));
  return Object.fromEntries(files.map((file) => [path.relative(folder, file), readFileSync(file, "latin1")]));
}

/**
 * Does what an exported Dockerfile and OSS-Fuzz's `compile` do, without Docker: takes what git would commit to `$SRC`,
 * and runs `build.sh` with the contract's variables alone. The workspace is removed first, so that no path into it works.
 * `programs` is a folder of stand-ins for the image's own.
 */
export async function buildUnderContract(root: string, dir: string, programs?: string) {
  const [SRC, WORK, OUT] = [tempFolder(), tempFolder(), tempFolder()];
  const name = /^WORKDIR \$SRC\/(.*)/m.exec(readFileSync(path.join(root, dir, "Dockerfile"), "utf8"))?.[1] ?? "";
  const project = path.join(SRC, name);
  await execa("git", ["init"], { cwd: root });
  await execa("git", ["add", "."], { cwd: root });
  await execa("git", ["checkout-index", "--all", `--prefix=${project}/`], { cwd: root });
  for (const copied of dir === ".clusterfuzzlite" ? ["build.sh"] : ["build.sh", "fuzzers"])
    cpSync(path.join(project, dir, copied), path.join(SRC, copied), { recursive: true });
  for (const gone of [root, path.join(project, ".faultline")]) rmSync(gone, { recursive: true });

  const { clang, clangxx, linkFlags, symbolizer } = await findClang();
  const CFLAGS = "-O0 -gline-tables-only -fsanitize=address -fsanitize=fuzzer-no-link";
  const LIB_FUZZING_ENGINE = ["-fsanitize=fuzzer", ...linkFlags].join(" ");
  const env = { SRC, WORK, OUT, CC: clang, CXX: clangxx, CFLAGS, CXXFLAGS: CFLAGS, LIB_FUZZING_ENGINE };
  await execa("bash", ["-eux", path.join(SRC, "build.sh")], {
    cwd: project,
    env: { ...env, PATH: [programs, process.env.PATH].filter(Boolean).join(path.delimiter) },
    extendEnv: false,
  });

  const run = (fuzzer: string, ...args: string[]) =>
    execa(path.join(OUT, fuzzer), ["-seed=1", `-artifact_prefix=${WORK}/`, ...args], {
      cwd: OUT,
      env: { ASAN_SYMBOLIZER_PATH: symbolizer, TMPDIR: WORK },
      reject: false,
    });
  return { out: OUT, run };
}
