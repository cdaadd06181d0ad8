import { type Command, Option } from "commander";
import { EXPORT_FORMATS, EXPORT_LANGUAGES, type ExportReport, type ExportRequest } from "../../protocol/fuzz-export";
import { EXIT } from "../exit-codes";
import { invoke } from "../invocation";
import type { CommonOptions } from "../options";

const TITLES = { clusterfuzzlite: "a ClusterFuzzLite", "oss-fuzz": "an OSS-Fuzz" } as const;

function describeExport({ format, dir, fuzzers, leftOut, kept, notes }: ExportReport): string {
  const exported = fuzzers.flatMap((fuzzer) => [
    `  ${fuzzer.name}: ${fuzzer.function} in ${fuzzer.file}, with ${fuzzer.seeds} ${fuzzer.seeds === 1 ? "seed" : "seeds"}`,
    ...fuzzer.notes.map((note) => `    ${note}`),
  ]);
  const paragraphs = [
    [`Wrote ${TITLES[format]} project in ${dir}:`, ...exported],
    leftOut.map(({ harness, reason }) => `Left out ${harness}: ${reason}`),
    kept.map(({ file, update }) =>
      update
        ? `Kept your ${file}, which may now be out of date. Merge ${update} into it and delete that, or use --force.`
        : `Kept your ${file}.`,
    ),
    notes,
  ];
  return paragraphs.flatMap((lines) => (lines.length > 0 ? lines.join("\n") : [])).join("\n\n");
}

export function addExport(program: Command): Command {
  return program
    .command("export")
    .description("write a ClusterFuzzLite or OSS-Fuzz project from the harnesses in .faultline")
    .argument("[only...]", "files, folders or functions (default: every harness)")
    .addOption(new Option("--format <name>", "the service (default: clusterfuzzlite)").choices(EXPORT_FORMATS))
    .addOption(
      new Option("--language <name>", "the project's one language (default: that of most harnesses)").choices(
        EXPORT_LANGUAGES,
      ),
    )
    .option("--out <dir>", "where it goes (default: .clusterfuzzlite, or .faultline/oss-fuzz/<project>)")
    .option("--repo <url>", "what OSS-Fuzz clones (default: git's origin)")
    .option("--force", "replace files that you have edited")
    .action((only: string[], options: CommonOptions & ExportRequest) =>
      invoke(options, async (app) => {
        const { format, language, out, repo, force } = options;
        const result = await app.exportFuzzers({ format, language, only, out, repo, force });
        const isWaiting = result.kept.some(({ update }) => update);
        return { exitCode: isWaiting ? EXIT.inconclusive : EXIT.clean, result, text: describeExport(result) };
      }),
    );
}
