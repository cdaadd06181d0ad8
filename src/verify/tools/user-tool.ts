import { z } from "zod";
import { defineTool, type Tool } from "../../agent/tool";
import { fillCommand } from "../stages/placeholders";
import type { ToolDeclaration } from "../stages/schema";
import { runUserCommand } from "../user-command";
import type { StageSession } from "./stage-session";

/** A command from the stage file's `tools` list. The model's arguments reach it as variables, never as shell text. */
export function userTool({ name, description, cmd, parameters = {}, timeout }: ToolDeclaration): Tool<StageSession> {
  const shape = Object.entries(parameters).map(([key, meaning]) => [key, z.string().describe(meaning)] as const);
  return defineTool({
    name,
    description,
    parameters: z.object(Object.fromEntries(shape)),
    async run(args, { job }: StageSession) {
      const env = Object.fromEntries(Object.entries(args).map(([key, value]) => [`ARG_${key.toUpperCase()}`, value]));
      const command = fillCommand(cmd, job.flow.variables);
      const { failure, output } = await runUserCommand(job, command, { timeoutSeconds: timeout, args, env });
      return { success: !failure, summary: failure ? `${name} ${failure}.\n${output}` : output };
    },
  });
}
