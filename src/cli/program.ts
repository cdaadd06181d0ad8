import { Command, Option } from "commander";
import { version } from "../../package.json";
import type { FuzzRequest } from "../protocol/fuzz";
import type { VerifyRequest } from "../protocol/verify";
import { doctor } from "./doctor";
import { EXIT } from "./exit-codes";
import { invoke, toStderr, toStdout } from "./invocation";
import { assignments, type CommonOptions, positiveNumber, wholeNumber, withCommonOptions } from "./options";
import { replyPrinter } from "./progress";

const MAX_JOBS = 256;
const MAX_SEED = 2 ** 32 - 1;

type FuzzOptions = CommonOptions & Omit<FuzzRequest, "file" | "function">;
type VerifyOptions = CommonOptions &
  Omit<VerifyRequest, "source" | "params"> & { param?: Record<string, string>; resume?: boolean };

function addFuzz(program: Command): Command {
  return program
    .command("fuzz")
    .description("fuzz a C function, and report the crashes that replay")
    .argument("<file>", "the source file")
    .argument("[function]", "a name, or :LINE (default: the file's best target)")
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

function addVerify(program: Command): Command {
  return program
    .command("verify")
    .description("verify a Verilog module: its structure with no model, its behaviour with one")
    .argument("<source>", "a source file, a filelist or a folder")
    .option("--top <module>", "the module to verify")
    .option("--spec <file>", "its specification (default: a README or Markdown file beside it)")
    .option("--config <yaml>", "your own stages")
    .option("--param <name=value>", "a parameter of the module (repeatable)", assignments)
    .option("--out <dir>", "where the tests and the report go (default: verification/<module>)")
    .option("--resume", "carry on the last unfinished run on this design")
    .addOption(
      new Option("--interaction-mode <mode>", "how much the model plans and reflects").choices([
        "standard",
        "enhanced",
        "advanced",
      ]),
    )
    .action((source: string, options: VerifyOptions) =>
      invoke(options, async (app) => {
        const { top, spec, config, param: params, out, interactionMode, resume } = options;
        const result = await app.verify({ source, top, spec, config, params, out, interactionMode }, { resume });
        return { exitCode: EXIT[result.outcome], result };
      }),
    );
}

function addAsk(program: Command): Command {
  return program
    .command("ask")
    .description("ask a model about the code in this folder")
    .argument("<question...>")
    .option("--session <id>", "carry on an earlier conversation")
    .action((words: string[], options: CommonOptions & { session?: string }) =>
      invoke(options, async (app) => {
        // A pipe gets the answer alone, and only once it is whole.
        const live = process.stdout.isTTY && !options.json && !options.events;
        if (live) app.subscribe(replyPrinter(toStdout));
        const result = await app.ask({ text: words.join(" ") }, { sessionId: options.session });
        toStderr(`To follow up: --session ${result.sessionId}\n`);
        return { exitCode: result.unfinished ? EXIT.inconclusive : EXIT.clean, result, text: live ? "" : result.text };
      }),
    );
}

function addTool(program: Command): Command {
  return program
    .command("tool")
    .description("run one of the chat's tools, with no model")
    .argument("<name>", "semantic_search, read_file, grep_file, find_file, call_chain or extract_xml")
    .argument("[json]", "its arguments, as a JSON object", "{}")
    .action((name: string, args: string, options: CommonOptions) =>
      invoke(options, async (app) => {
        const result = await app.tool(name, args);
        if (!result.success) return { exitCode: EXIT.error, result, complaint: result.summary };
        return { exitCode: EXIT.clean, result, text: result.details ?? result.summary };
      }),
    );
}

function addDoctor(program: Command): Command {
  return program
    .command("doctor")
    .description("check the compilers and simulators")
    .option("--install", "install what is missing")
    .action((options: CommonOptions & { install?: boolean }) =>
      invoke(options, (_app, signal) => doctor(Boolean(options.install), signal)),
    );
}

/** The command line. Usage errors are thrown as commander's own, after it has printed them. */
export function createProgram(): Command {
  const program = new Command("faultline")
    .description("Finds bugs in C and Verilog, and proves them. The workspace is the current folder.")
    .version(version)
    .showHelpAfterError("Add --help to see the usage.")
    .exitOverride();
  for (const add of [addFuzz, addVerify, addAsk, addTool, addDoctor]) withCommonOptions(add(program));
  return program;
}
