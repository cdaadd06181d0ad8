import type { LintWarning } from "../../design/design";
import { type MessageRules, type Messages, toCompileError } from "../compiler";
import type { CompileError } from "../simulator";
import { cleanPath } from "./tree";

const MESSAGE = /^%(Error|Warning)(?:-(\w+))?: (?:(.+?):(\d+):(?:\d+:)? )?(.*)$/gm;

const MISSING: MessageRules["missing"] = [
  ["module", /^Cannot find file containing (?:module|interface): '?([\w$]+)/],
  ["module", /^Dotted reference to instance that refers to missing module\/interface: '([\w$]+)/],
  ["package", /^(?:Import package|Package\/class for '.*') not found: '(\w+)'/],
  ["package", /^(?:Package\/class|Importing from missing package) '(\w+)'/],
  ["include", /^Cannot find include file: '?(.+?)'?$/],
  ["macro", /^Define or directive not defined: '`(\w+)/],
];

const CAUSES: MessageRules["causes"] = [
  ["interface-port", /Interfaced port on top level module|^Interface port .* is not connected|__VGIface/],
  ["parameter-needed", /^Parameter (type )?without (default|initial) value/],
  ["unknown-parameter", /^Parameters from the command line were not found/],
  [
    "not-constant",
    /isn't a two-state constant|^Size of range is|^Replication value of|^Width of .* (must be positive|is huge)/,
  ],
  ["unknown-port", /^Pin not found/],
  ["placeholder-type", /^(Unsupported: )?Member (call on object|selection of non-struct)/],
  ["unsupported", /^Unsupported/],
  ["syntax", /^syntax error|^Unexpected '\w+': '\w+' is a SystemVerilog keyword/],
];

/** Splits what Verilator printed into errors and warnings. */
export function parseMessages(output: string): Messages {
  const errors: CompileError[] = [];
  const warnings: LintWarning[] = [];
  for (const [, severity, code = "", file, line, message = ""] of output.matchAll(MESSAGE)) {
    const place = file === undefined ? undefined : { file: cleanPath(file), line: Number(line) };
    if (severity === "Warning") {
      if (place) warnings.push({ ...place, code, message });
    } else if (!message.startsWith("Exiting due to")) {
      errors.push(toCompileError({ missing: MISSING, causes: CAUSES }, message, place));
    }
  }
  return { errors, warnings };
}
