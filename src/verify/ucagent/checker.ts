import { z } from "zod";
import { defineChecker, pass, refuse } from "../checkers/checker";
import type { Job } from "../job";
import { fillDeep } from "../stages/placeholders";
import { type Call, runClass } from "./bridge";
import { pythonClassSchema } from "./find-class";

const values = z.record(z.string(), z.unknown());
const argsSchema = pythonClassSchema.extend({ args: values, extra: values });

export function checkerCall(given: unknown, { flow }: Job): Call {
  const { args, extra, ...found } = argsSchema.parse(given);
  const filled = (each: unknown) => values.parse(fillDeep(each, flow.variables));
  return { ...found, kind: "checker", args: filled(args), extra: filled(extra) };
}

/** What `clss: module.Class` stands for: a subclass of UCAgent's checker, of the user's own. */
export const pythonClassChecker = defineChecker({
  name: "PythonClassChecker",
  args: argsSchema,
  async check(args, { job, stage }) {
    const { passed, message, review } = await runClass(job, checkerCall(args, job), JSON.stringify([stage.id, args]));
    if (!passed) return refuse(message);
    return review ? { passed, message, question: `${args.target} asks for your approval.\n${message}` } : pass(message);
  },
});
