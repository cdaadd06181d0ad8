import { mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import type { Command } from "commander";
import { messageOf, UserError } from "../../protocol/errors";
import { EXIT } from "../exit-codes";
import type { Ending } from "./account";
import { junitReport } from "./junit";
import { sarifReport } from "./sarif";
import { sourcesIn } from "./sources";

/** The reports that a command was asked for. */
export interface ReportOptions {
  sarif?: string | undefined;
  junit?: string | undefined;
  /** The command's name. It is no flag. */
  reportsOn?: string | undefined;
}

const FORMATS = [
  { flag: "sarif", mark: /"runs"\s*:/, render: (ending: Ending) => sarifReport(ending, sourcesIn(process.cwd())) },
  { flag: "junit", mark: /<testsuite/, render: junitReport },
] as const;

/** A flag whose value was forgotten takes the next word, which may be a source file. */
function holdsSomethingElse(file: string, mark: RegExp): boolean {
  if (/\.(?:sarif|xml)(?:\.json)?$/i.test(file) || !statSync(file, { throwIfNoEntry: false })?.isFile()) return false;
  const text = readFileSync(file, "utf8").trim();
  return text !== "" && !(/^[{<]/.test(text) && mark.test(text));
}

/** Writes the reports that the options ask for, if any. Throws a `UserError`. */
export function writeReports(options: ReportOptions, ending: Omit<Ending, "command">): void {
  if (options.sarif && options.junit && path.resolve(options.sarif) === path.resolve(options.junit))
    throw new UserError(`--sarif and --junit both name ${options.sarif}. Give each a file of its own.`);
  const problems: string[] = [];
  for (const { flag, mark, render } of FORMATS) {
    const file = options[flag];
    if (file === undefined) continue;
    const text = render({ ...ending, command: options.reportsOn ?? "" });
    try {
      if (holdsSomethingElse(file, mark)) throw new Error("it holds something other than a report");
      mkdirSync(path.dirname(file), { recursive: true });
      writeFileSync(file, text);
    } catch (error) {
      problems.push(`--${flag} cannot write "${file}" (${messageOf(error)}). Name another file.`);
    }
  }
  if (problems.length > 0) throw new UserError(problems.join("\n"));
}

/** Reports that a command gave no result, so that an earlier run's file cannot pass for this one's. */
export function writeUnfinished(options: ReportOptions, complaint: string): void {
  const [sarif, junit] = [options.sarif, options.junit].map((file) => (file?.startsWith("/dev/") ? undefined : file));
  writeReports({ ...options, sarif, junit }, { checks: [], findings: [], exitCode: EXIT.error, seconds: 0, complaint });
}

/** Commander stops at the first mistake, which may come before these flags. */
function reportUsageError(command: Command, complaint: string): void {
  const options = { sarif: { type: "string" }, junit: { type: "string" } } as const;
  const { values } = parseArgs({ args: command.parent?.args ?? [], options, strict: false });
  const file = (value: unknown) =>
    typeof value === "string" && /\.(?:sarif|xml|json)$/i.test(value) ? value : undefined;
  try {
    writeUnfinished({ sarif: file(values.sarif), junit: file(values.junit), reportsOn: command.name() }, complaint);
  } catch {
    // The mistake that commander has printed comes first.
  }
}

/** Adds `--sarif` and `--junit` to a command, which `invoke` then honours. */
export function withReportOptions(command: Command): Command {
  return command
    .option("--sarif <file>", "also write the findings as SARIF 2.1.0, for code scanning")
    .option("--junit <file>", "also write the result as JUnit XML")
    .setOptionValue("reportsOn", command.name())
    .exitOverride((error) => {
      if (error.exitCode !== 0) reportUsageError(command, error.message);
      throw error;
    });
}
