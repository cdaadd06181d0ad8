import { z } from "zod";
import { fill, fillCommand, quoteForShell } from "../stages/placeholders";
import { listOf, text } from "../stages/schema";
import { runUserCommand } from "../user-command";
import { defineChecker, pass, refuse } from "./checker";
import { patternOccurs } from "./output-pattern";

/** One pattern, a list of them, or a map from each to the message that it stands for. */
const patterns = z
  .union([z.record(z.string(), text), listOf(text)], { error: "expected a pattern, a list, or a map of messages" })
  .default([])
  .transform((value): [pattern: string, message: string][] =>
    Array.isArray(value) ? value.filter(Boolean).map((pattern) => [pattern, ""]) : Object.entries(value),
  );

/** Runs a command of the user's. It passes on exit 0, with no `fail_pattern` and some `pass_pattern` in its output. */
export const bashScriptChecker = defineChecker({
  name: "BashScriptChecker",
  args: z.strictObject({
    cmd: text.pipe(z.string().trim().min(1, "must not be empty")),
    arguments: listOf(text),
    pass_pattern: patterns,
    fail_pattern: patterns,
    timeout: z.number().nonnegative().optional(),
  }),
  async check(args, { job }) {
    const { variables } = job.flow;
    const words = args.arguments.map((argument) => quoteForShell(fill(argument, variables)));
    const command = [fillCommand(args.cmd, variables), ...words].join(" ");
    const { failure, output, excerpt } = await runUserCommand(job, command, { timeoutSeconds: args.timeout });
    const label = `\`${fill(args.cmd, variables)}\``;
    const occurs = ([pattern]: [string, string]) => patternOccurs(fill(pattern, variables), output);

    const bad = args.fail_pattern.filter(occurs);
    if (bad.length > 0) {
      const found = bad.map(([pattern, message]) => message || `its output matches "${pattern}"`).join("; ");
      return refuse(
        `${label} failed: ${found}\n${excerpt}`,
        [],
        bad.map(([pattern]) => pattern),
      );
    }
    if (failure) return refuse(`${label} ${failure}.\n${excerpt}`);
    const good = args.pass_pattern.find(occurs);
    if (args.pass_pattern.length > 0 && !good) {
      const wanted = args.pass_pattern.map(([pattern]) => pattern);
      return refuse(`The output of ${label} must match "${wanted.join('" or "')}".\n${excerpt}`, [], wanted);
    }
    return pass(good?.[1] || `${label} passed.`);
  },
});
