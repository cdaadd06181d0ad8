import { z } from "zod";
import { defineTool, type Tool } from "../../agent/tool";
import { UserError } from "../../protocol/errors";
import type { Job } from "../job";
import { STAGE_TOOLS } from "../tools";
import { type Call, describeClass, runClass } from "./bridge";
import { checkerCall, pythonClassChecker } from "./checker";
import type { PythonClass } from "./find-class";

const ARGUMENT_TYPES = {
  string: z.string(),
  integer: z.int(),
  number: z.number(),
  boolean: z.boolean(),
  array: z.array(z.unknown()),
  object: z.record(z.string(), z.unknown()),
  any: z.unknown(),
};

const toolSchema = z.object({
  name: z.string(),
  description: z.string(),
  parameters: z.array(
    z.object({
      name: z.string(),
      type: z.keyof(z.object(ARGUMENT_TYPES)),
      required: z.boolean(),
      description: z.string(),
    }),
  ),
});

/**
 * Imports every Python class that the stage file names, so that a broken one is an error before any stage runs.
 * Returns the tools.
 */
export async function loadPythonClasses(job: Job, tools: PythonClass[]): Promise<Tool<unknown>[]> {
  const uses = job.flow.stages.filter(({ skip }) => !skip).flatMap(({ checkers }) => checkers);
  for (const { clss, args } of uses) {
    if (clss === pythonClassChecker.name) await describe(job, checkerCall(args, job), z.object({}));
  }

  const taken = [...STAGE_TOOLS, ...job.flow.tools].map(({ name }) => name);
  const loaded: Tool<unknown>[] = [];
  for (const tool of tools) {
    const call: Call = { ...tool, kind: "tool" };
    const { name, description, parameters } = await describe(job, call, toolSchema);
    if ([...taken, ...loaded.map((each) => each.name)].includes(name) || !/^[A-Za-z][\w-]{0,63}$/.test(name)) {
      throw new UserError(
        `${tool.target} is named "${name}". Give it a name of letters and digits that no other tool has.`,
      );
    }
    const shape = parameters.map((each) => {
      const type = each.description ? ARGUMENT_TYPES[each.type].describe(each.description) : ARGUMENT_TYPES[each.type];
      return [each.name, each.required ? type : type.optional()] as const;
    });
    loaded.push(
      defineTool({
        name,
        description,
        // A `_run(*args, **kwargs)` declares nothing, and takes whatever its description asks for.
        parameters: shape.length > 0 ? z.object(Object.fromEntries(shape)) : z.looseObject({}),
        async run(args) {
          const { passed, message } = await runClass(job, { ...call, args }, name);
          return { success: passed, summary: message };
        },
      }),
    );
  }
  return loaded;
}

async function describe<T extends object>(job: Job, call: Call, schema: z.ZodType<T>): Promise<T> {
  const answer = await describeClass(job, call, schema);
  if (!("error" in answer)) return answer;
  throw new UserError(
    `The ${call.kind} ${call.target} does not load:\n${answer.error}\n` +
      "Correct it or its entry in the stage file. What it imports must be installed for the python3 on your PATH.",
  );
}
