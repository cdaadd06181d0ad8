import type { Command } from "commander";
import { FIX_TITLES } from "../../protocol/presentation";
import type { AskResult } from "../../protocol/results";
import { isSlashCommand } from "../../protocol/slash-commands";
import { EXIT } from "../exit-codes";
import { invoke, toStderr, toStdout } from "../invocation";
import type { CommonOptions } from "../options";
import { plainText } from "../printable";
import { replyPrinter } from "../progress";
import { describeFinding } from "../summaries";

/** What Faultline itself has to say, after the model: the findings that have no verdict, and the verdicts. */
function evidenceOf({ parts, fixes = [] }: AskResult): string[] {
  const findings = parts.flatMap(({ view }) => (view?.kind === "finding" ? view.finding : []));
  const unjudged = new Map(findings.map((finding) => [finding.dir, finding]));
  for (const { finding } of fixes) unjudged.delete(finding.dir);
  return [
    ...[...unjudged.values()].map(describeFinding),
    ...fixes.map(
      ({ status, finding: { kind, file, line, dir }, reason }) =>
        `${FIX_TITLES[status]}: ${kind} at ${file}:${line}\n  ${plainText(reason)}\n  Evidence: ${dir}`,
    ),
  ];
}

function exitCodeOf({ outcome = "clean", unfinished }: AskResult): number {
  return EXIT[outcome === "clean" && unfinished ? "inconclusive" : outcome];
}

export function addAsk(program: Command): Command {
  return program
    .command("ask")
    .description("ask a model about the code in this folder, or have it find and fix a bug")
    .argument("<question...>", "a question, or a command such as /fix, /search or /undo")
    .option("--session <id>", "carry on an earlier conversation")
    .action((words: string[], options: CommonOptions & { session?: string }) =>
      invoke(options, async (app) => {
        const text = words.join(" ");
        const ownWords = isSlashCommand(text) && !/^\s*\/(fix|search)\b/.test(text);
        // A pipe gets the answer alone, and only once it is whole.
        const live = process.stdout.isTTY && !options.json && !options.events && !isSlashCommand(text);
        if (live) app.subscribe(replyPrinter(toStdout));
        const result = await app.ask({ text }, { sessionId: options.session });

        toStderr(`To follow up: --session ${result.sessionId}\n`);
        if (result.parts.some(({ view }) => view?.kind === "edit" && view.decision === "approved")) {
          toStderr(`To undo the edits: faultline ask /undo --session ${result.sessionId}\n`);
        }
        const answer = ownWords ? plainText(result.text) : result.text;
        const printed = [live ? "" : answer, ...evidenceOf(result)].filter(Boolean).join("\n\n");
        return { exitCode: exitCodeOf(result), result, text: printed };
      }),
    );
}
