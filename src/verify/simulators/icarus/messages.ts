import { posix } from "node:path";
import type { LintWarning } from "../../design/design";
import { type MessageRules, type Messages, toCompileError } from "../compiler";
import type { CompileError } from "../simulator";

const MESSAGE = /^(.*?):(\d+): (?:(?:vvp\.tgt )?(warning|error|sorry): )?(?!\s*:)(.*)$/gm;

const RULES: MessageRules = {
  missing: [
    ["module", /^Unknown module type: ([\w$]+)/],
    ["include", /^Include file (.+) not found/],
    ["macro", /^macro (\w+) undefined/],
  ],
  causes: [
    ["parameter-needed", /^Missing value for parameter/],
    ["unknown-parameter", /^parameter \S+ not found in/],
    ["not-constant", /not allowed in a constant expression/],
    ["syntax", /^syntax error/i],
  ],
};

/** Icarus carries on after these, with a design that is not the one that was written. */
const FATAL_WARNING = /^macro \w+ undefined|^parameter \S+ not found in/;

/** Splits what Icarus printed into errors and warnings. It says "sorry" both when it gives up and when it goes on. */
export function parseMessages(output: string, failed: boolean): Messages {
  const errors: CompileError[] = [];
  const warnings: LintWarning[] = [];
  for (const [, file, line, severity, text = ""] of output.matchAll(MESSAGE)) {
    const message = text.replace(/`([\w$]+)[`']/g, "'$1'");
    const place = file ? { file: posix.normalize(file), line: Number(line) } : undefined;
    const error = toCompileError(RULES, message, place);
    if (FATAL_WARNING.test(message) || (failed && severity !== "warning")) {
      // The preprocessor has passed the end of the line by the time that it misses a file.
      if (error.missing?.kind === "include" && error.line) error.line -= 1;
      errors.push(severity === "sorry" ? { ...error, cause: "unsupported" } : error);
    } else if (place && severity === "warning") {
      warnings.push({ ...place, code: "ICARUS", message });
    }
  }
  // In a failed run, the apologies that it would have survived come in among the errors.
  const isApology = ({ cause }: CompileError) => Number(cause === "unsupported");
  return { errors: errors.sort((a, b) => isApology(a) - isApology(b)), warnings };
}
