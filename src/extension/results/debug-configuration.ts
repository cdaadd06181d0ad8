import type { DebugLaunch } from "../../protocol/overview";

/** The debug types of Microsoft's C/C++, CodeLLDB and LLVM's lldb-dap, the first that is installed being used. */
export const DEBUGGERS = ["cppdbg", "lldb", "lldb-dap"] as const;

export function debugConfiguration(
  type: (typeof DEBUGGERS)[number],
  name: string,
  { program, args, cwd, env }: DebugLaunch,
  platform = process.platform,
) {
  const common = { type, request: "launch", name, program, args, cwd };
  const variables = Object.entries(env);
  switch (type) {
    case "cppdbg": {
      const environment = variables.map(([variable, value]) => ({ name: variable, value }));
      return { ...common, environment, MIMode: platform === "darwin" ? "lldb" : "gdb" };
    }
    case "lldb":
      return { ...common, env };
    case "lldb-dap":
      // Its older versions take only this form.
      return { ...common, env: variables.map(([variable, value]) => `${variable}=${value}`) };
  }
}
