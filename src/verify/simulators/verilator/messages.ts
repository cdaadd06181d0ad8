import type { LintWarning } from "../../design/design";
import type { CompileError, Missing } from "../simulator";
import { cleanPath } from "./tree";

const MESSAGE = /^%(Error|Warning)(?:-(\w+))?: (?:(.+?):(\d+):(?:\d+:)? )?(.*)$/gm;

const MISSING: [Missing["kind"], RegExp][] = [
  ["module", /^Cannot find file containing (?:module|interface): '?([\w$]+)/],
  ["module", /^Dotted reference to instance that refers to missing module\/interface: '([\w$]+)/],
  ["package", /^(?:Import package|Package\/class for '.*') not found: '(\w+)'/],
  ["package", /^(?:Package\/class|Importing from missing package) '(\w+)'/],
  ["include", /^Cannot find include file: '?(.+?)'?$/],
  ["macro", /^Define or directive not defined: '`(\w+)/],
];

const CAUSES: [NonNullable<CompileError["cause"]>, RegExp][] = [
  ["interface-port", /Interfaced port on top level module|^Interface port .* is not connected/],
  ["parameter-needed", /^Parameter (type )?without (default|initial) value/],
  ["unknown-parameter", /^Parameters from the command line were not found/],
  ["not-constant", /isn't a two-state constant|^Size of range is|^Replication value of/],
  ["unsupported", /^Unsupported/],
  ["syntax", /^syntax error|^Unexpected '\w+': '\w+' is a SystemVerilog keyword/],
];

/** Splits what Verilator printed into errors and warnings. */
export function parseMessages(output: string): { errors: CompileError[]; warnings: LintWarning[] } {
  const errors: CompileError[] = [];
  const warnings: LintWarning[] = [];
  for (const [, severity, code = "", file, line, message = ""] of output.matchAll(MESSAGE)) {
    const place = file === undefined ? undefined : { file: cleanPath(file), line: Number(line) };
    if (severity === "Warning") {
      if (place) warnings.push({ ...place, code, message });
    } else if (!message.startsWith("Exiting due to")) {
      const cause = CAUSES.find(([, pattern]) => pattern.test(message))?.[0];
      errors.push({ ...place, message, cause, missing: missingIn(message) });
    }
  }
  return { errors, warnings };
}

function missingIn(message: string): Missing | undefined {
  for (const [kind, pattern] of MISSING) {
    const name = pattern.exec(message)?.[1];
    if (name) return { kind, name };
  }
  return undefined;
}
