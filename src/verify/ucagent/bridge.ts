import { z } from "zod";
import { assetPath } from "../../workspace/locations";
import type { Job } from "../job";
import { quoteForShell } from "../stages/placeholders";
import { runUserCommand } from "../user-command";
import type { PythonClass } from "./find-class";

const RESULT_LINE = /^faultline-result:(.*)$/m;
/** The request also travels in an environment variable, whose size is limited. */
const MAX_STATE_LENGTH = 40_000;

type Values = Record<string, unknown>;

export type Call = PythonClass & { kind: "checker" | "tool"; args?: Values; extra?: Values };

const values = z.record(z.string(), z.unknown());
const failureSchema = z.object({ error: z.string() });
const outcomeSchema = z.object({
  passed: z.boolean(),
  message: z.string(),
  /** The checker asks for a person's approval as well. */
  review: z.boolean().default(false),
  state: values,
  shared: values,
});

/** Each call is a new process, so what an instance stored in itself is kept here between them. */
const memories = new WeakMap<Job["run"], { shared: Values; states: Map<string, Values> }>();

async function ask<T>(job: Job, request: Call & Values, schema: z.ZodType<T>): Promise<T | { error: string }> {
  const bridge = quoteForShell(assetPath("src/verify/ucagent/templates/ucagent_bridge.py"));
  const timeout = request.args?.timeout;
  const { failure, output, excerpt } = await runUserCommand(job, `python3 -B ${bridge}`, {
    args: { args: {}, extra: {}, state: {}, shared: {}, ...request },
    timeoutSeconds: request.kind === "checker" && typeof timeout === "number" ? timeout : undefined,
  });
  const line = RESULT_LINE.exec(output)?.[1];
  if (failure || line === undefined) return { error: `Python ${failure ?? "gave no result"}.\n${excerpt}` };
  return z.union([failureSchema, schema]).parse(JSON.parse(line));
}

/** Imports a class and makes an instance, and runs nothing more of it. */
export function describeClass<T>(job: Job, call: Call, schema: z.ZodType<T>): Promise<T | { error: string }> {
  return ask(job, { ...call, action: "describe" }, schema);
}

/** Runs a checker's `do_check` or a tool's `_run`. Calls with the same `instance` share its attributes. */
export async function runClass(job: Job, call: Call, instance: string) {
  const memory = memories.get(job.run) ?? { shared: {}, states: new Map<string, Values>() };
  memories.set(job.run, memory);
  const request = { ...call, action: "run", state: memory.states.get(instance) ?? {}, shared: memory.shared };
  const outcome = await ask(job, request, outcomeSchema);
  if ("error" in outcome) return { passed: false, message: `${call.target} failed:\n${outcome.error}`, review: false };
  if (JSON.stringify(outcome.state).length <= MAX_STATE_LENGTH) memory.states.set(instance, outcome.state);
  if (JSON.stringify(outcome.shared).length <= MAX_STATE_LENGTH) memory.shared = outcome.shared;
  return outcome;
}
