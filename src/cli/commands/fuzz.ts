import type { Command } from "commander";
import type { FuzzRequest } from "../../protocol/fuzz";
import { EXIT } from "../exit-codes";
import { invoke } from "../invocation";
import { type CommonOptions, positiveNumber, wholeNumber } from "../options";

const MAX_JOBS = 256;
const MAX_SEED = 2 ** 32 - 1;

type FuzzOptions = CommonOptions & Omit<FuzzRequest, "file" | "function">;

export function addFuzz(program: Command): Command {
  return program
    .command("fuzz")
    .description("fuzz a C or C++ function, and report the crashes that replay")
    .argument("<file>", "the source file")
    .argument("[function]", "a name, such as parse or ns::Reader::parse, or :LINE (default: the file's best target)")
    .option("--time <seconds>", "fuzzing time for the whole run (default: 60)", positiveNumber)
    .option("--jobs <n>", "fuzzer processes at once", wholeNumber(1, MAX_JOBS))
    .option("--seed <n>", "the fuzzer's random seed", wholeNumber(0, MAX_SEED))
    .option("--harness <file>", "use your own harness")
    .option("--keep-going", "go on after a confirmed bug")
    .action((file: string, name: string | undefined, options: FuzzOptions) =>
      invoke(options, async (app) => {
        const { time, jobs, seed, harness, keepGoing } = options;
        const result = await app.fuzz({ file, function: name, time, jobs, seed, harness, keepGoing });
        return { exitCode: EXIT[result.outcome], result };
      }),
    );
}
