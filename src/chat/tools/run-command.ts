import { z } from "zod";
import { defineTool, type ToolOutcome } from "../../agent/tool";
import { type ProcessResult, runProcess } from "../../process/run";
import { withPermission } from "../approvals/with-permission";
import type { Turn } from "../turn";

const DEFAULT_SECONDS = 120;
/** Characters of the output's end that the model is sent, since that is where errors are. */
const TAIL_LENGTH = 3000;
/** These would make the command that the user reads differ from the one that runs. */
const INVISIBLE = /[^\P{Cc}\n\t]|\p{Cf}/u;

function inShell(command: string): { command: string; args: string[] } {
  if (process.platform === "win32") return { command: "powershell", args: ["-NoProfile", "-Command", command] };
  // One pipe for both streams keeps each error beside the output that it belongs to.
  return { command: "bash", args: ["-c", `exec 2>&1; ${command}`] };
}

function describe(result: ProcessResult, seconds: number): ToolOutcome {
  const { exitCode, timedOut } = result;
  const ending = timedOut ? `Stopped after ${seconds} s.` : `Ended with ${result.signal ?? `exit code ${exitCode}`}.`;
  const output = (result.stdout + result.stderr).trimEnd();
  const tail = output.length > TAIL_LENGTH ? `[The end of the output:]\n${output.slice(-TAIL_LENGTH)}` : output;
  const report = (text: string) => `${ending}\n${text}`.trimEnd();
  return { success: exitCode === 0 && !timedOut, summary: report(tail), details: report(output), data: { exitCode } };
}

export const runCommand = defineTool({
  name: "run_command",
  description:
    "Run a shell command in the workspace, once the user approves. It gets no input, and nothing outlives it.",
  parameters: z.object({
    command: z.string().trim().min(1).max(10_000),
    seconds: z.number().positive().max(3600).default(DEFAULT_SECONDS),
  }),
  async run({ command, seconds }, turn: Turn, call) {
    if (INVISIBLE.test(command)) {
      return { success: false, summary: "Not run: the command holds an invisible character. Write it as an escape." };
    }
    const { root, roots } = turn.workspace;
    const action = { kind: "command", subject: command, title: "Run a command", detail: command } as const;
    return withPermission(turn, call, action, async () => {
      const limits = { timeoutMs: seconds * 1000, signal: call.signal, reads: roots, writes: roots };
      return describe(await runProcess({ ...inShell(command), cwd: root, ...limits }), seconds);
    });
  },
});
