import { existsSync } from "node:fs";
import { mkdir, readFile, rename, stat } from "node:fs/promises";
import path from "node:path";
import { writeAtomic } from "../../../../workspace/stored-files";
import { isCached, scratchFile, type Unit } from "../compile";
import { digestOf, type Project, runTool } from "../project";
import { LINK_SANITIZERS } from "./instrumentation";

const UNDEFINED_SYMBOL = /undefined (?:reference|symbol)/i;

async function changedAt(file: string): Promise<number> {
  return (await stat(file).catch(() => undefined))?.mtimeMs ?? 0;
}

/** Links objects into a fuzzer, unless the same were linked before. A failure gives the linker's output. */
export async function linkProgram(
  project: Project,
  units: readonly Pick<Unit, "object" | "dialect">[],
  libraries: readonly string[],
  extra: readonly string[] = [],
): Promise<{ path: string } | { log: string }> {
  const { clang, clangxx, linkFlags } = project.clang;
  const linker = units.some(({ dialect }) => dialect === "c++") ? clangxx : clang;
  const objects = units.map(({ object }) => object);
  const args = [LINK_SANITIZERS, "-fprofile-instr-generate", ...linkFlags, ...extra, ...objects, ...libraries];
  const versions = await Promise.all(libraries.filter((library) => path.isAbsolute(library)).map(changedAt));
  const folder = path.join(project.buildFolder, "programs");
  const program = path.join(folder, `fuzzer-${digestOf(linker, ...args, versions.join())}`);
  const failure = `${program}.log`;
  if (existsSync(failure)) return { log: await readFile(failure, "utf8") };
  if (await isCached(program)) return { path: program };

  const output = await scratchFile(project, "");
  const { exitCode, stderr } = await runTool(project, linker, [...args, "-o", output]);
  if (exitCode !== 0) {
    // Any other failure, such as a missing library, may be mended without a change to the objects.
    if (UNDEFINED_SYMBOL.test(stderr)) await writeAtomic(failure, stderr);
    return { log: stderr };
  }
  await mkdir(folder, { recursive: true });
  await rename(output, program);
  return { path: program };
}
