import { extname } from "node:path";
import { z } from "zod";
import { fillDeep, quoteForShell } from "../stages/placeholders";
import { runUserCommand } from "../user-command";
import { defineChecker, pass, refuse } from "./checker";

const INTERPRETERS: Record<string, string> = { ".sh": "bash", ".py": "python3", ".js": "node", ".mjs": "node" };

/** Whether a `clss` is the path of a script rather than the name of a checker. */
export function isScript(clss: string): boolean {
  return Object.hasOwn(INTERPRETERS, extname(clss)) || clss.includes("/");
}

/** A checker of the user's own: what `clss: path/to/script` stands for. Exit 0 passes; its output is the message. */
export const scriptChecker = defineChecker({
  name: "ScriptChecker",
  args: z.looseObject({ script: z.string(), timeout: z.number().positive().optional() }),
  async check({ script, ...args }, { job }) {
    const program = quoteForShell(job.run.workspace.absolute(script));
    const { failure, excerpt } = await runUserCommand(job, `${INTERPRETERS[extname(script)] ?? ""} ${program}`, {
      timeoutSeconds: args.timeout,
      args: fillDeep(args, job.flow.variables),
    });
    return failure ? refuse(`${script} ${failure}.\n${excerpt}`) : pass(excerpt || `${script} passed.`);
  },
});
