import type { Command } from "commander";
import { describeClean } from "../../protocol/containment";
import { EXIT } from "../exit-codes";
import { invoke } from "../invocation";
import type { CommonOptions } from "../options";

export function addClean(program: Command): Command {
  return program
    .command("clean")
    .description("remove cached builds and indexes, and keep findings, corpora, harnesses and sessions")
    .action((options: CommonOptions) =>
      invoke(options, async (app) => {
        const result = await app.clean();
        return { exitCode: EXIT.clean, result, text: describeClean(result).join("\n") };
      }),
    );
}
