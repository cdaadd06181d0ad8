import { shellWords } from "../process/toolchain/shell-words";
import type { DebugLaunch } from "../protocol/overview";

function gdb({ breakAt }: DebugLaunch): string[] {
  const stop = breakAt ? ["-ex", `break -source ${JSON.stringify(breakAt.file)} -line ${breakAt.line}`] : [];
  return ["gdb", "-q", "-ex", "set pagination off", ...stop, "-ex", "run", "--args"];
}

function lldb({ breakAt }: DebugLaunch): string[] {
  const stop = breakAt ? ["-o", `breakpoint set --file ${JSON.stringify(breakAt.file)} --line ${breakAt.line}`] : [];
  return ["lldb", ...stop, "-o", "run", "--"];
}

/** A shell command that runs a finding's input under the platform's own debugger. */
export function debugCommand(launch: DebugLaunch, platform = process.platform): string {
  const { program, args, cwd, env } = launch;
  const variables = Object.entries(env).map(([variable, value]) => `${variable}=${value}`);
  const words = ["env", ...variables, ...(platform === "darwin" ? lldb : gdb)(launch), program, ...args];
  return `(${shellWords(["cd", cwd])} && ${shellWords(words)})`;
}
