import type { Command } from "commander";
import type { ResumableRun } from "../../app/api";
import { UserError } from "../../protocol/errors";
import { EXIT } from "../exit-codes";
import { invoke } from "../invocation";
import type { CommonOptions } from "../options";
import { runAccount } from "../reports/checks";

const NOTHING = "There is no unfinished run in this folder.";

function describeRuns(runs: readonly ResumableRun[]): string {
  return runs.map(({ id, title, startedAt }) => `${id}  ${new Date(startedAt).toLocaleString()}  ${title}`).join("\n");
}

function choose(runs: readonly ResumableRun[], id: string | undefined): ResumableRun {
  const chosen = runs.find((run) => id === undefined || run.id === id);
  if (chosen) return chosen;
  if (runs.length === 0) throw new UserError(`${NOTHING} Start one with \`faultline fuzz\` or \`faultline verify\`.`);
  throw new UserError(`There is no unfinished run "${id}". Name one of these:\n${describeRuns(runs)}`);
}

export function addResume(program: Command): Command {
  return program
    .command("resume")
    .description("carry on a fuzz run or a verification that was stopped or killed")
    .argument("[run]", "its id (default: the latest)")
    .option("--list", "show the runs that can be resumed")
    .action((id: string | undefined, options: CommonOptions & { list?: boolean }) =>
      invoke(options, async (app) => {
        const runs = await app.resumableRuns();
        if (options.list) return { exitCode: EXIT.clean, result: { runs }, text: describeRuns(runs) || NOTHING };
        const result = await app.resume(choose(runs, id).id);
        return { exitCode: EXIT[result.outcome], result, account: runAccount(result) };
      }),
    );
}
