import { type Command, Option } from "commander";
import type { Campaign } from "../../protocol/campaign";
import type { FuzzRequest } from "../../protocol/fuzz";
import { EXIT } from "../exit-codes";
import { invoke } from "../invocation";
import { type CommonOptions, MAX_JOBS, positiveNumber, wholeNumber } from "../options";
import { runAccount } from "../reports/checks";

const MAX_SEED = 2 ** 32 - 1;

type FuzzOptions = CommonOptions & Campaign & Omit<FuzzRequest, "file" | "function">;

export function addFuzz(program: Command): Command {
  return program
    .command("fuzz")
    .description("fuzz a function, a file, a folder or what changed, and report the crashes that replay")
    .argument("[path]", "a source file or a folder (default with --changed: this folder)")
    .argument("[function]", "a name, such as parse or ns::Reader::parse, or :LINE (default: the best targets)")
    .addOption(new Option("--changed <ref>", "fuzz what reaches a change since this git ref").conflicts("harness"))
    .option("--time <seconds>", "fuzzing time for the whole run (default: 60)", positiveNumber)
    .option(
      "--jobs <n>",
      "fuzzer processes at once (default: 1, or for many targets one a core, up to 8)",
      wholeNumber(1, MAX_JOBS),
    )
    .option("--seed <n>", "the fuzzer's random seed", wholeNumber(0, MAX_SEED))
    .option("--harness <file>", "use your own harness")
    .option("--keep-going", "go on with a function after a confirmed bug")
    .action((given: string | undefined, name: string | undefined, options: FuzzOptions, command: Command) => {
      const { time, jobs, seed, harness, keepGoing, changed } = options;
      if (given === undefined && changed === undefined)
        command.error("error: name a file or a folder, such as `faultline fuzz .`, or give --changed.");
      if (name && changed !== undefined) command.error("error: --changed chooses the functions. Name none.");
      const request = { file: given ?? ".", time, jobs, seed, keepGoing };
      return invoke(options, async (app) => {
        const result = await (name || harness !== undefined
          ? app.fuzz({ ...request, function: name, harness })
          : app.fuzzAll({ ...request, changed }));
        return { exitCode: EXIT[result.outcome], result, account: runAccount(result) };
      });
    });
}
