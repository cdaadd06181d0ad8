import path from "node:path";
import which from "which";
import { type Project, runTool } from "./project";

const BASE_LIBRARY = /^-(?:lm|lpthread|pthread|ldl|lrt)$/;
/** The base image has its own compiler and C and C++ libraries. */
const BASE_PACKAGE = /^(?:libc6|linux-libc|libcrypt|libstdc\+\+|libgcc|libc\+\+|libclang|clang|llvm|gcc)/;

export const isExtraLibrary = (flag: string): boolean => !BASE_LIBRARY.test(flag);

/** The packages in the output of `dpkg-query --search`. */
export function packagesIn(output: string): string[] {
  const names = [...output.matchAll(/^([a-z\d][a-z\d+.-]+)(?::\w+)?(?:, .*?)?: \//gm)].map(([, name = ""]) => name);
  return [...new Set(names)].filter((name) => !BASE_PACKAGE.test(name)).sort();
}

async function fileOfLibrary(project: Project, flag: string): Promise<string[]> {
  if (!flag.startsWith("-l")) return path.isAbsolute(flag) ? [flag] : [];
  const { stdout } = await runTool(project, project.clang.clang, [`-print-file-name=lib${flag.slice(2)}.so`]);
  // A package lists the file under /usr, where /lib is only a link.
  return path.isAbsolute(stdout) ? [path.normalize(stdout.trim()).replace(/^\/lib/, "/usr/lib")] : [];
}

/** The Debian packages that these headers and libraries came from. Empty where the machine has no dpkg. */
export async function packagesOf(project: Project, headers: string[], libraries: string[]): Promise<string[]> {
  const files = [...headers];
  for (const flag of libraries) files.push(...(await fileOfLibrary(project, flag)));
  if (files.length === 0 || !(await which("dpkg-query", { nothrow: true }))) return [];
  const { stdout } = await runTool(project, "dpkg-query", ["--search", ...new Set(files)], {
    reads: ["/var/lib/dpkg"],
  });
  return packagesIn(stdout);
}
