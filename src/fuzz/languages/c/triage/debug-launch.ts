import { mkdir, readdir } from "node:fs/promises";
import path from "node:path";
import type { Finding } from "../../../../protocol/findings";
import type { DebugLaunch } from "../../../../protocol/overview";
import { readText } from "../../../../workspace/text";
import { sanitizerVariables } from "../libfuzzer";
import { parseRemarks } from "../sanitizer-report";
import type { TargetFunction } from "../target-function";
import { rebuild } from "./saved-finding";

/** These end with an exit code or not at all, so nothing would stop the debugger. */
const NO_SIGNAL = ["leak", "timeout", "out-of-memory", "exit", "overwrites-const-input"];

/** The unoptimised build of a finding's harness, set to abort where the sanitizer objects. */
export async function debugLaunch(target: TargetFunction, folder: string, finding: Finding): Promise<DebugLaunch> {
  const { executable } = await rebuild(target, folder, await readdir(folder));
  const { buildFolder, clang, run } = target.project;
  const cwd = path.join(buildFolder, "debugging", "work");
  await mkdir(cwd, { recursive: true });
  const report = await readText(path.join(folder, "report.txt")).catch(() => "");
  const isUndefinedBehaviour = finding.kind !== "leak" && parseRemarks(report).length > 0;
  const variables = sanitizerVariables(["abort_on_error=1"]);
  return {
    program: executable.path,
    // No time limit, which would run out while the user looks at a frame.
    args: ["-timeout=0", "-detect_leaks=0", "-handle_abrt=0", path.join(folder, "input")],
    cwd,
    env: {
      ...variables,
      ...(isUndefinedBehaviour && { UBSAN_OPTIONS: `${variables.UBSAN_OPTIONS}:halt_on_error=1:abort_on_error=1` }),
      ...(clang.symbolizer && { ASAN_SYMBOLIZER_PATH: clang.symbolizer }),
      LLVM_PROFILE_FILE: "/dev/null",
    },
    ...(NO_SIGNAL.includes(finding.kind) && {
      breakAt: { file: run.workspace.absolute(finding.file), line: finding.line },
    }),
  };
}
