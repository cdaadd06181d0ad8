import type { Command } from "commander";
import { EXIT } from "../exit-codes";
import { invoke } from "../invocation";
import type { CommonOptions } from "../options";

export function addReplay(program: Command): Command {
  return program
    .command("replay")
    .description("run a finding on today's source: exit 1 while the bug is there, 0 once it is fixed")
    .argument("<finding>", "a folder in .faultline/findings")
    .action((dir: string, options: CommonOptions) =>
      // A replay asks no model, so one that is set up wrongly must not stop it.
      invoke({ ...options, model: "none" }, async (app) => {
        const result = await app.replay(dir);
        const text = [result.details, result.message].filter(Boolean).join("\n");
        return { exitCode: result.status === "present" ? EXIT.bug : EXIT.clean, result, text };
      }),
    );
}
