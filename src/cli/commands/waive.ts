import type { Command } from "commander";
import { EXIT } from "../exit-codes";
import { invoke } from "../invocation";
import type { CommonOptions } from "../options";

export function addWaive(program: Command): Command {
  return program
    .command("waive")
    .description("accept surviving mutants, lines or findings of a verification, with a reason")
    .argument("<folder>", "the verification's folder, such as verification/fifo")
    .argument("<targets...>", "a survivor's id, FILE:LINE, FILE:FIRST-LAST or a finding's folder")
    .requiredOption("--reason <text>", "why; the report lists it")
    .action((folder: string, targets: string[], options: CommonOptions & { reason: string }) =>
      invoke(options, async (app) => {
        const result = await app.waive({ folder, targets, reason: options.reason });
        const text = `Waived ${targets.join(", ")} in ${result.file}. Verify again to bring the report up to date.`;
        return { exitCode: EXIT.clean, result, text };
      }),
    );
}
