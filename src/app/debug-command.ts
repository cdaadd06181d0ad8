import { shellWords } from "../process/toolchain/shell-words";
import type { DebugLaunch } from "../protocol/overview";

/** A shell command that runs a finding's input under the platform's own debugger. */
export function debugCommand({ program, args, cwd, env, breakAt }: DebugLaunch, platform = process.platform): string {
  const quoted = breakAt && JSON.stringify(breakAt.file);
  const [name, run, stop, last] =
    platform === "darwin"
      ? ["lldb", "-o", `breakpoint set --file ${quoted} --line ${breakAt?.line}`, "--"]
      : ["gdb", "-ex", `break -source ${quoted} -line ${breakAt?.line}`, "--args"];
  const variables = Object.entries(env).map(([variable, value]) => `${variable}=${value}`);
  const words = ["env", ...variables, name, ...(breakAt ? [run, stop] : []), run, "run", last, program, ...args];
  return `(${shellWords(["cd", cwd])} && ${shellWords(words)})`;
}
