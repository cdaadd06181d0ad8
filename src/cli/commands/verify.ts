import { type Command, Option } from "commander";
import type { Campaign } from "../../protocol/campaign";
import { SIMULATOR_CHOICES, type VerifyRequest } from "../../protocol/verify";
import { EXIT } from "../exit-codes";
import { invoke } from "../invocation";
import { assignments, type CommonOptions, MAX_JOBS, wholeNumber } from "../options";
import { runAccount } from "../reports/checks";

/** The flags that describe one module. */
const OF_ONE_MODULE = ["top", "spec", "param"];

type VerifyOptions = CommonOptions &
  Campaign &
  Omit<VerifyRequest, "source" | "params"> & { param?: Record<string, string>; resume?: boolean; all?: boolean };

export function addVerify(program: Command): Command {
  return program
    .command("verify")
    .description("verify a Verilog module: its structure with no model, its behaviour with one")
    .argument("[source]", "a source file, a filelist or a folder (default with --all or --changed: this folder)")
    .addOption(new Option("--all", "verify every module in it, and not only the top").conflicts(OF_ONE_MODULE))
    .addOption(
      new Option("--changed <ref>", "verify each module that a change since this git ref bears on").conflicts(
        OF_ONE_MODULE,
      ),
    )
    .option(
      "--jobs <n>",
      "modules at once, with --all or --changed (default: one a core, up to 8)",
      wholeNumber(1, MAX_JOBS),
    )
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
    .action((given: string | undefined, options: VerifyOptions, command: Command) => {
      const {
        top,
        spec,
        config,
        param: params,
        out,
        simulator,
        interactionMode,
        fresh,
        resume,
        changed,
        jobs,
      } = options;
      const isCampaign = options.all || changed !== undefined;
      if (given === undefined && !isCampaign) command.error("error: name a source, or give --all or --changed.");
      if (jobs !== undefined && !isCampaign) command.error("error: --jobs needs --all or --changed.");
      const request = { source: given ?? ".", config, out, simulator, interactionMode, fresh };
      return invoke(options, async (app) => {
        const result = await (isCampaign
          ? app.verifyAll({ ...request, changed, jobs }, { resume })
          : app.verify({ ...request, top, spec, params }, { resume }));
        return { exitCode: EXIT[result.outcome], result, account: runAccount(result) };
      });
    });
}
