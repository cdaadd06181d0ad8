import { type Command, InvalidArgumentError } from "commander";

/** The flags that every command takes. */
export interface CommonOptions {
  model?: string;
  json?: boolean;
  events?: boolean;
  yes?: boolean;
  sandbox: boolean;
  set?: Record<string, string>;
}

export const MAX_JOBS = 256;

export function positiveNumber(text: string): number {
  const value = Number(text);
  if (!Number.isFinite(value) || value <= 0) throw new InvalidArgumentError("Give a number above 0.");
  return value;
}

export function wholeNumber(least: number, most: number): (text: string) => number {
  return (text) => {
    const value = /^\d+$/.test(text) ? Number(text) : Number.NaN;
    if (!(value >= least && value <= most))
      throw new InvalidArgumentError(`Give a whole number from ${least} to ${most}.`);
    return value;
  };
}

/** Gathers a repeated `NAME=VALUE` flag. */
export function assignments(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, name, value] = /^\s*([^=\s]+)\s*=(.*)$/s.exec(text) ?? [];
  if (name === undefined || value === undefined) throw new InvalidArgumentError("Give NAME=VALUE.");
  return { ...earlier, [name]: value.trim() };
}

export function withCommonOptions(command: Command): Command {
  return command
    .option("--model <provider/name>", "the model, or none to work by rule (default: $FAULTLINE_MODEL)")
    .option("--json", "print one result object on stdout")
    .option("--events", "print the event stream on stdout, as JSON lines; with --json, the result is the last")
    .option("--yes", "approve edits and commands without asking, but not a stage's human check")
    .option("--no-sandbox", "run harnesses and tests without the sandbox")
    .option("--set <name=value>", "a setting, such as fuzz.maxRetries=5 (repeatable)", assignments);
}
