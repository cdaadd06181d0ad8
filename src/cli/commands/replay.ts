import type { Command } from "commander";
import type { App } from "../../app/api";
import { countReplays, type FindingReplay, placedToday } from "../../protocol/replay";
import { EXIT } from "../exit-codes";
import { type Conclusion, invoke } from "../invocation";
import type { CommonOptions } from "../options";
import { replayAccount } from "../reports/checks";

async function replayOne(app: App, dir: string): Promise<Conclusion> {
  const result = await app.replay(dir);
  return {
    exitCode: result.status === "present" ? EXIT.bug : EXIT.clean,
    result,
    text: [result.details, result.message].filter(Boolean).join("\n"),
    account: replayAccount([placedToday(result)]),
  };
}

function describeReplay({ dir, finding, status, message }: FindingReplay): string {
  const subject = finding ? `${finding.file}:${finding.line}: ${finding.verdict} ${finding.kind}` : dir;
  return `${subject}: ${status}\n  ${message}${finding ? `\n  Evidence: ${dir}` : ""}`;
}

async function replayAll(app: App): Promise<Conclusion> {
  const result = await app.replayAll();
  const { outcome, replays } = result;
  const isUnjudged = outcome !== "bug" && replays.some(({ status }) => status === "unknown");
  return {
    exitCode: isUnjudged ? EXIT.error : EXIT[outcome],
    result,
    text: [...replays.map(describeReplay), countReplays(replays)].join("\n\n"),
    account: replayAccount(replays),
  };
}

export function addReplay(program: Command): Command {
  return program
    .command("replay")
    .description("run findings on today's source: exit 1 while a bug is there, 0 once all are fixed")
    .argument("[finding]", "a folder in .faultline/findings (default: all of them)")
    .action((dir: string | undefined, options: CommonOptions) =>
      // A replay asks no model, so one that is set up wrongly must not stop it.
      invoke({ ...options, model: "none" }, (app) => (dir === undefined ? replayAll(app) : replayOne(app, dir))),
    );
}
