import { runProcess } from "../../process/run";
import type { Simulation } from "../../process/toolchain/simulation";
import type { RunContext } from "../../run/context";
import type { LintWarning, SourceLine, Sources } from "../design/design";
import type { CompileError, Missing } from "./simulator";

const COMPILE_TIMEOUT_S = 300;

export type CompilerRun = Pick<RunContext, "signal" | "sandbox">;

export type Messages = { errors: CompileError[]; warnings: LintWarning[] };

/** How to tell from a compiler's words what is missing, and what kind of error it is. */
export type MessageRules = {
  missing: [Missing["kind"], RegExp][];
  causes: [NonNullable<CompileError["cause"]>, RegExp][];
};

type Compilation = {
  title: string;
  command: string;
  args: string[];
  /** Holds the copies of the sources, and takes the output. */
  folder: string;
  parseMessages(output: string, failed: boolean): Messages;
};

/** Runs a simulator's compiler. If it fails in any way, there is at least one error. */
export async function runCompiler(run: CompilerRun, tools: Simulation, compilation: Compilation): Promise<Messages> {
  const { title, command, args, folder } = compilation;
  const result = await runProcess({
    command,
    args,
    cwd: folder,
    env: tools.env,
    timeoutMs: COMPILE_TIMEOUT_S * 1000,
    signal: run.signal,
    reads: tools.reads,
    writes: [folder],
    sandbox: run.sandbox,
  });
  const { errors, warnings } = compilation.parseMessages(result.stderr, result.exitCode !== 0);
  if (result.timedOut) errors.unshift({ message: `${title} did not finish in ${COMPILE_TIMEOUT_S} s.` });
  if (result.exitCode !== 0 && errors.length === 0) {
    errors.push({ message: `${title} stopped: ${result.stderr.slice(-1000)}` });
  }
  return { errors, warnings };
}

export function toCompileError(rules: MessageRules, message: string, place: SourceLine | undefined): CompileError {
  const cause = rules.causes.find(([, pattern]) => pattern.test(message))?.[0];
  const [missing] = rules.missing.flatMap(([kind, pattern]) => {
    const name = pattern.exec(message)?.[1];
    return name ? [{ kind, name }] : [];
  });
  return { ...place, message, cause, missing };
}

/** The files to compile, none of which can be taken for an option. */
export function fileArguments({ files }: Sources): string[] {
  return files.map((file) => (/^[-+]/.test(file) ? `./${file}` : file));
}
