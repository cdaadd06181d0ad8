import type { Command } from "commander";
import type { GradeRequest } from "../../protocol/grade";
import { EXIT } from "../exit-codes";
import { invoke } from "../invocation";
import { assignments, type CommonOptions, wholeNumber } from "../options";
import { gradeAccount } from "../reports/checks";

type GradeOptions = CommonOptions & Omit<GradeRequest, "source" | "params"> & { param?: Record<string, string> };

export function addGrade(program: Command): Command {
  return program
    .command("grade")
    .description("measure cocotb tests by the changes to the RTL that they catch, with no model")
    .argument("[source]", "an RTL file, a filelist, or a cocotb Makefile (default: the Makefile here)")
    .option("--tests <file>", "a file or folder of cocotb tests (repeatable)", (file, files: string[] = []) => [
      ...files,
      file,
    ])
    .option("--top <module>", "the module that they test")
    .option("--param <name=value>", "a parameter of the module (repeatable)", assignments)
    .option(
      "--gate <percent>",
      "the share of mutants that must be killed (default: verify.mutationGate, 85)",
      wholeNumber(0, 100),
    )
    .option("--max-mutants <n>", "run a sample of this many (default: 400)", wholeNumber(1, 100_000))
    .option("--seed <n>", "for the tests and the power-up state (default: 1)", wholeNumber(0, 2 ** 31 - 1))
    .action((source: string | undefined, options: GradeOptions) =>
      invoke(options, async (app) => {
        const { tests, top, param: params, gate, maxMutants, seed } = options;
        const result = await app.grade({ source, tests, top, params, gate, maxMutants, seed });
        const belowGate = result.mutation.total === 0 ? EXIT.inconclusive : EXIT.bug;
        return { exitCode: result.passed ? EXIT.clean : belowGate, result, account: gradeAccount(result) };
      }),
    );
}
