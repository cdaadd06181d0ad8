import { realpathSync } from "node:fs";
import path from "node:path";
import { homebrewPrefixes, isExecutable, type Machine, namesIn, pathFolders } from "./machine";

/**
 * Every clang on the machine, best first: the one that `clang` runs, those with a version suffix
 * from the newest down, and then those that package managers keep off PATH.
 */
export function clangCandidates(machine: Machine): string[] {
  const onPath = pathFolders(machine);
  const kegs = homebrewPrefixes(machine).map((prefix) => path.join(prefix, "opt"));
  const libraries = ["usr/lib", "usr/lib64"].map((name) => path.join(machine.systemRoot, name));
  const llvmFolders = [
    ...kegs.map((folder) => path.join(folder, "llvm")),
    ...newestFirst([...kegs, ...libraries], /^llvm[-@]?(\d+)$/),
  ];
  const files = [
    ...onPath.map((folder) => path.join(folder, "clang")),
    ...newestFirst(onPath, /^clang-(\d+)$/),
    ...llvmFolders.map((folder) => path.join(folder, "bin", "clang")),
  ];

  const byRealFile = new Map<string, string>();
  for (const file of files.filter(isExecutable)) {
    const realFile = realpathSync(file);
    // A compiler cache posing as clang would need to write outside the sandbox.
    const isCache = /^(ccache|sccache|distcc)$/.test(path.basename(realFile));
    if (!isCache && !byRealFile.has(realFile)) byRealFile.set(realFile, file);
  }
  return [...byRealFile.values()];
}

function newestFirst(folders: string[], pattern: RegExp): string[] {
  return folders
    .flatMap((folder) =>
      namesIn(folder).flatMap((name) => {
        const major = pattern.exec(name)?.[1];
        return major ? [{ file: path.join(folder, name), major: Number(major) }] : [];
      }),
    )
    .sort((a, b) => b.major - a.major)
    .map(({ file }) => file);
}
