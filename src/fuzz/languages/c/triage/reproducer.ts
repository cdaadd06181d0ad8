import path from "node:path";
import { shellWords } from "../../../../process/toolchain/shell-words";
import { isInside } from "../../../../workspace/workspace";
import type { Crash, Reproduction } from "../../language";
import type { Unit } from "../compile";
import { simpleName } from "../cpp/names";
import { isRemark } from "../engine/crash";
import { instrumentation, LINK_SANITIZERS } from "../engine/instrumentation";
import { REPLAY_ARGUMENTS, sanitizerVariables, TRACE_LEAKS } from "../libfuzzer";
import { type Executable, stubsSource } from "../link";
import type { Project } from "../project";
import { supportFiles, template } from "../templates";
import { examine } from "./evidence";

const FATAL = "ERROR: (AddressSanitizer|libFuzzer: (timeout|out-of-memory|deadly signal))";

/** Matches the frame of a leak or of undefined behaviour, whose line an edit may move. Others in the output do not count. */
function remarkPattern(project: Project, crash: Crash): string[] {
  if (!isRemark(crash) || !crash.site) return [];
  const { function: name } = crash.site;
  const depth = examine(project, crash).stack.findIndex((frame) => frame.function === name);
  return [`#${depth} 0x[0-9a-f]+ in (.*[ :])?${simpleName(name).replace(/\W/g, ".")}[ (<[]`];
}

/** The harness and a script that builds and runs it with clang alone. Paths are relative, so the workspace can move. */
export function reproducerFiles(
  project: Project,
  executable: Executable,
  { harness, crash }: Reproduction,
  folder: string,
): Record<string, string> {
  const { workspace } = project.run;
  const portable = (word: string) =>
    path.isAbsolute(word) && isInside(workspace.root, word) ? `./${path.relative(workspace.root, word)}` : word;
  const words = (list: readonly string[]) => shellWords(list.map(portable));
  const compile = (flags: Unit["flags"], file: string, index: number) =>
    `"$CC" ${words([...instrumentation("plain", flags), ...flags])} -c ${file} -o "$scratch/${index}.o" || exit 2`;

  const harnessName = path.basename(executable.harness.file);
  const files: Record<string, string> = { [harnessName]: harness.source, ...supportFiles(executable.harness.dialect) };
  const isCpp = [executable.harness, ...executable.units].some(({ dialect }) => dialect === "c++");
  const linkFlags = [...(isCpp ? ["--driver-mode=g++"] : []), LINK_SANITIZERS];
  const sources: [string[], string][] = [
    [executable.harness.flags, `"$finding/${harnessName}"`],
    ...executable.units.map((unit): [string[], string] => [unit.flags, words([unit.file])]),
  ];
  if (executable.stubs.length > 0) {
    files["stubs.c"] = stubsSource(executable.stubs);
    sources.push([[], '"$finding/stubs.c"']);
  }
  const commands = [
    ...recodeCommands(project, words),
    ...sources.map(([flags, file], index) => compile(flags, file, index)),
    `"$CC" ${words(linkFlags)} "$scratch"/*.o ${words([...project.clang.linkFlags, ...executable.libraries])} -o "$scratch/fuzzer" || exit 2`,
  ];
  files["reproduce.sh"] = template("reproduce.sh", {
    workspace: shellWords([path.relative(folder, workspace.root)]),
    compiler: shellWords([project.clang.clang]),
    commands: commands.join("\n"),
    variables: Object.entries(sanitizerVariables(crash.kind === "leak" ? TRACE_LEAKS : []))
      .map(([name, value]) => `export ${name}=${value}`)
      .join("\n"),
    arguments: REPLAY_ARGUMENTS.join(" "),
    pattern: shellWords([[FATAL, ...remarkPattern(project, crash)].join("|")]),
  });
  return files;
}

/** Clang cannot read UTF-16, so such a workspace is built from a copy of its C files in which those are converted. */
function recodeCommands({ recoded }: Project, words: (list: readonly string[]) => string): string[] {
  if (recoded.size === 0) return [];
  return [
    `mkdir "$scratch/copy" && find . -type f \\( -name '*.[chC]*' -o -name '*.[it][np][clp]' \\) | tar cf - -T - | tar xf - -C "$scratch/copy" || exit 2`,
    ...[...recoded.keys()].map(
      (file) => `iconv -f UTF-16 -t UTF-8 ${words([file])} > "$scratch/copy"/${words([file])} || exit 2`,
    ),
    `cd "$scratch/copy" || exit 2`,
  ];
}
