import type { Command } from "commander";
import type { IndexProgress, IndexResult } from "../../protocol/search";
import { EXIT } from "../exit-codes";
import { invoke, toStderr } from "../invocation";
import type { CommonOptions } from "../options";

export function addIndex(program: Command): Command {
  return program
    .command("index")
    .description("index and embed the whole folder now, so that every search covers it")
    .action((options: CommonOptions) =>
      invoke(options, async (app, signal) => {
        const result = await app.index((progress) => toStderr(`  ${describeProgress(progress)}\n`), signal);
        return { exitCode: EXIT.clean, result, text: describeResult(result) };
      }),
    );
}

function describeProgress({ indexed, embedded }: IndexProgress): string {
  if (embedded && indexed.done === indexed.total) return `Embedded ${embedded.done} of ${embedded.total} passages`;
  return `Indexed ${indexed.done} of ${indexed.total} files`;
}

function describeResult({ files, parsed, embedded, skipped }: IndexResult): string {
  return [
    `Files indexed: ${files} (${parsed} new or changed, ${skipped.length} left out).`,
    embedded === undefined
      ? "Search ranks by words alone. To rank by meaning too, add --yes, or see faultline.search.embeddings."
      : `Passages embedded: ${embedded}.`,
  ].join("\n");
}
