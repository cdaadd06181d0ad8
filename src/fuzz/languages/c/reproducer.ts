import path from "node:path";
import { shellWords } from "../../../process/toolchain/shell-words";
import { isInside } from "../../../workspace/workspace";
import { SANITIZE, type Unit } from "./compile";
import { ASAN_OPTIONS, REPLAY_TIMEOUT } from "./libfuzzer";
import { type Executable, stubsSource } from "./link";
import type { Project } from "./project";
import { template } from "./templates";

/** The harness and a script that builds and runs it with clang alone. Paths are relative, so the workspace can move. */
export function reproducerFiles(
  project: Project,
  executable: Executable,
  source: string,
  folder: string,
): Record<string, string> {
  const { workspace } = project.run;
  const portable = (word: string) =>
    path.isAbsolute(word) && isInside(workspace.root, word) ? `./${path.relative(workspace.root, word)}` : word;
  const words = (list: readonly string[]) => shellWords(list.map(portable));
  const compile = (flags: Unit["flags"], file: string, index: number) =>
    `"$CC" ${words([...SANITIZE, ...flags, "-fcommon"])} -c ${file} -o "$scratch/${index}.o" || exit 2`;

  const files: Record<string, string> = { "harness.c": source, "faultline.h": template("faultline.h") };
  const sources: [string[], string][] = [
    [executable.harness.flags, '"$finding/harness.c"'],
    ...executable.units.map((unit): [string[], string] => [unit.flags, words([unit.file])]),
  ];
  if (executable.stubs.length > 0) {
    files["stubs.c"] = stubsSource(executable.stubs);
    sources.push([[], '"$finding/stubs.c"']);
  }
  const commands = [
    ...recodeCommands(project, words),
    ...sources.map(([flags, file], index) => compile(flags, file, index)),
    `"$CC" -fsanitize=fuzzer,address "$scratch"/*.o ${words([...project.clang.linkFlags, ...executable.libraries])} -o "$scratch/fuzzer" || exit 2`,
  ];
  files["reproduce.sh"] = template("reproduce.sh", {
    workspace: shellWords([path.relative(folder, workspace.root)]),
    compiler: shellWords([project.clang.clang]),
    commands: commands.join("\n"),
    options: ASAN_OPTIONS,
    arguments: REPLAY_TIMEOUT,
  });
  return files;
}

/** Clang cannot read UTF-16, so such a workspace is built from a copy of its C files in which those are converted. */
function recodeCommands({ recoded }: Project, words: (list: readonly string[]) => string): string[] {
  if (recoded.size === 0) return [];
  return [
    `mkdir "$scratch/copy" && find . -name '*.[ch]' | tar cf - -T - | tar xf - -C "$scratch/copy" || exit 2`,
    ...[...recoded.keys()].map(
      (file) => `iconv -f UTF-16 -t UTF-8 ${words([file])} > "$scratch/copy"/${words([file])} || exit 2`,
    ),
    `cd "$scratch/copy" || exit 2`,
  ];
}
