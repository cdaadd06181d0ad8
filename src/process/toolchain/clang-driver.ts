import path from "node:path";

/** What clang's driver says it would do to build a fuzzer. */
export interface DriverPlan {
  version: string;
  major: number;
  isApple: boolean;
  /** The folder of the real compiler, behind any links and wrappers. */
  binFolder: string;
  /** It names its linker by a path only if it has found one. */
  hasLinker: boolean;
  /** The libFuzzer, sanitizer and profile libraries that it would link. They may not exist. */
  runtimes: string[];
  /** Where it would look for libstdc++, or nothing if it uses another C++ library. */
  libstdcxxFolders?: string[];
  /** The version of the GCC installation that it takes libstdc++ from. */
  gccMajor?: number;
}

/** With these, clang prints its commands and runs none, so one quick call tells everything. */
export const DRY_RUN_ARGS = [
  "--driver-mode=g++",
  "-###",
  "-fsanitize=fuzzer,address",
  "-fprofile-instr-generate",
  ...["-x", "c++", "/dev/null"],
];

/** Reads the output of a dry run, or returns nothing if it is not clang's. */
export function parseDriverPlan(output: string): DriverPlan | undefined {
  const banner = /^(.*)clang version ((\d+)[\d.]*)/m.exec(output);
  const commands = output
    .split("\n")
    .filter((line) => line.startsWith(' "'))
    .map(quotedWords);
  const compiler = commands.find((words) => words.includes("-cc1"))?.[0];
  if (!banner || !compiler) return undefined;

  const link = commands.at(-1) ?? [];
  const folders = link.filter((word) => word.startsWith("-L")).map((word) => word.slice(2));
  const gccVersion = folders.map((folder) => /\/gcc\/[^/]+\/(\d+)[\d.]*$/.exec(folder)?.[1]);
  const gccMajor = gccVersion.find((version) => version !== undefined);
  return {
    version: banner[2] ?? "",
    major: Number(banner[3]),
    isApple: banner[1]?.startsWith("Apple") ?? false,
    binFolder: path.dirname(compiler),
    hasLinker: path.isAbsolute(link[0] ?? ""),
    runtimes: link.filter((word) => /^\/.*\/libclang_rt\.[^/]*\.(a|dylib)$/.test(word)),
    libstdcxxFolders: link.includes("-lstdc++") ? folders : undefined,
    gccMajor: gccMajor === undefined ? undefined : Number(gccMajor),
  };
}

function quotedWords(line: string): string[] {
  return [...line.matchAll(/"((?:[^"\\]|\\.)*)"/g)].map(([, word = ""]) => word.replace(/\\(.)/g, "$1"));
}
