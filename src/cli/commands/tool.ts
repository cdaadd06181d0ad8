import type { Command } from "commander";
import { EXIT } from "../exit-codes";
import { invoke } from "../invocation";
import type { CommonOptions } from "../options";

export function addTool(program: Command): Command {
  return program
    .command("tool")
    .description("run one of the chat's tools, with no model")
    .argument("<name>", "semantic_search, read_file, call_chain, fuzz_function, edit_file, …")
    .argument("[json]", "its arguments, as a JSON object", "{}")
    .action((name: string, args: string, options: CommonOptions) =>
      invoke(options, async (app) => {
        const result = await app.tool(name, args);
        if (!result.success) return { exitCode: EXIT.error, result, complaint: result.summary };
        return { exitCode: EXIT.clean, result, text: result.details ?? result.summary };
      }),
    );
}
