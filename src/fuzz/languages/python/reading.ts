import path from "node:path";
import { z } from "zod";
import { nearNames } from "../../../code/near-names";
import { runProcess } from "../../../process/run";
import { failureLine } from "../../../process/toolchain/probe";
import { UserError } from "../../../protocol/errors";
import { type Project, templatePath } from "./project";

const READING_MS = 5 * 60_000;
const OUTPUT_LIMIT = 64 * 1024 * 1024;
const MOST_NAMES = 5;

const site = z.object({ file: z.string(), line: z.number(), function: z.string() });
const span = site.extend({ firstLine: z.number(), lastLine: z.number() });
const strings = z.array(z.string());

const variant = z.object({
  imports: strings,
  lines: strings,
  tail: z.number(),
  /** The bytes, counted from the end, that are numbers of no known range. */
  numbers: z.array(z.number()),
  /** The parameters whose type nothing declares. */
  guesses: z.array(z.object({ name: z.string(), kind: z.string(), basis: z.enum(["inferred", "guessed"]) })),
  /** The parameters whose values the rules made up, with no way to know what is valid. */
  invented: strings,
  /** Flags and choices that have a default vary too. */
  hasOptions: z.boolean(),
});
/** One way to call a function. */
export type Variant = z.infer<typeof variant>;

const facts = span.extend({
  module: z.string(),
  signature: z.string(),
  /** The signatures in its class, or else in its module. */
  neighbours: strings,
  isPublic: z.boolean(),
  /** All that it does is to look its argument up. */
  isLookup: z.boolean(),
  /** Exceptions to expect: wherever they come from, or else from inside the function `within`. */
  promises: z.array(z.object({ classes: strings, reason: z.string(), within: z.string().optional() })),
  /** The exceptions that all its callers catch by name. */
  caught: strings,
  /** What its docstring asks of an input. */
  demands: strings,
  /** Fields that it reads, and that only other methods fill. */
  unprepared: strings,
  uses: z.array(site),
  publicCallers: z.array(site),
  /** The lines of the functions that it can reach, by file. */
  reachable: z.record(z.string(), z.array(z.number())),
  /** In hexadecimal. */
  samples: strings,
  words: strings,
  /** Likeliest first. With none, `obstacle` says why. */
  variants: z.array(variant),
  obstacle: z.string().optional(),
});
/** What reading has shown of a function. Paths are absolute. The first of `roots` names its module. */
export type Facts = z.infer<typeof facts> & { roots: string[] };

const answer = z.union([
  z.object({ syntaxError: z.object({ line: z.number(), message: z.string() }) }),
  z.object({ functions: z.array(span), roots: strings, target: facts.optional() }),
]);

function noSuchFunction(name: string, wanted: string | undefined, functions: z.infer<typeof span>[]): UserError {
  const line = Number(/^:(\d+)$/.exec(wanted ?? "")?.[1]);
  const [nearest] = functions.toSorted((a, b) => Math.abs(a.line - line) - Math.abs(b.line - line));
  if (!nearest || !wanted) return new UserError(`${name} defines no function. Name a file that does.`);
  if (!Number.isNaN(line))
    return new UserError(
      `Line ${line} of ${name} is in no function. The nearest is ${nearest.function}, at line ${nearest.line}.`,
    );
  const names = functions.map((each) => each.function);
  const near = nearNames(wanted.replace(/.*\./, ""), names, (each) => each.replace(/.*\./, ""));
  const shown = (near.length > 0 ? near : names.slice(0, MOST_NAMES)).join(", ");
  return new UserError(`${name} defines no function ${wanted}. The nearest names in it: ${shown}.`);
}

/** Finds a function by name, by `:LINE`, or as the file's most promising. The project's own Python parses, and imports nothing. */
export async function readFunction(project: Project, file: string, wanted: string | undefined): Promise<Facts> {
  const { run, tools, files } = project;
  const { workspace } = run;
  const name = workspace.relative(file);
  const root = workspace.roots.find((each) => file.startsWith(each + path.sep)) ?? workspace.root;
  const { stdout, stderr, exitCode } = await runProcess({
    command: tools.executable,
    args: ["-E", "-S", "-B", templatePath("faultline_read.py")],
    cwd: workspace.root,
    input: JSON.stringify({ workspace: root, file, wanted, files }),
    timeoutMs: READING_MS,
    outputLimit: OUTPUT_LIMIT,
    signal: run.signal,
    reads: [...workspace.roots, path.dirname(file), ...tools.folders],
    writes: [],
    sandbox: run.sandbox,
  });
  if (exitCode !== 0) {
    const cause = stderr.trim().split("\n").at(-1) || failureLine(stderr);
    throw new UserError(
      `${tools.executable} could not read ${name}: ${cause}. Check the interpreter with \`faultline doctor\`.`,
    );
  }
  const read = answer.parse(JSON.parse(stdout));
  if ("syntaxError" in read) {
    const { line, message } = read.syntaxError;
    throw new UserError(
      `${name}:${line} is not valid Python 3.${tools.minor}: ${message}. Correct it, or name a newer interpreter in the setting faultline.fuzz.python.`,
    );
  }
  if (!read.target) throw noSuchFunction(name, wanted, read.functions);
  return { ...read.target, roots: read.roots };
}
