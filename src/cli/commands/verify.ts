import { type Command, Option } from "commander";
import { SIMULATOR_CHOICES, type VerifyRequest } from "../../protocol/verify";
import { EXIT } from "../exit-codes";
import { invoke } from "../invocation";
import { assignments, type CommonOptions } from "../options";

type VerifyOptions = CommonOptions &
  Omit<VerifyRequest, "source" | "params"> & { param?: Record<string, string>; resume?: boolean };

export function addVerify(program: Command): Command {
  return program
    .command("verify")
    .description("verify a Verilog module: its structure with no model, its behaviour with one")
    .argument("<source>", "a source file, a filelist or a folder")
    .option("--top <module>", "the module to verify")
    .option("--spec <file>", "its specification (default: a README or Markdown file beside it)")
    .option("--config <yaml>", "your own stages")
    .option("--param <name=value>", "a parameter of the module (repeatable)", assignments)
    .option("--out <dir>", "where the tests and the report go (default: verification/<module>)")
    .addOption(
      new Option("--simulator <name>", "the simulator; Icarus has four states, but no coverage").choices(
        SIMULATOR_CHOICES,
      ),
    )
    .option("--resume", "carry on the last unfinished run on this design")
    .option("--fresh", "work on every stage again, even where earlier work still stands")
    .addOption(
      new Option("--interaction-mode <mode>", "how much the model plans and reflects").choices([
        "standard",
        "enhanced",
        "advanced",
      ]),
    )
    .action((source: string, options: VerifyOptions) =>
      invoke(options, async (app) => {
        const { top, spec, config, param: params, out, simulator, interactionMode, fresh, resume } = options;
        const result = await app.verify(
          { source, top, spec, config, params, out, simulator, interactionMode, fresh },
          { resume },
        );
        return { exitCode: EXIT[result.outcome], result };
      }),
    );
}
