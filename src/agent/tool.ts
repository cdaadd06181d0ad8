import { z } from "zod";
import { ModelError, type ToolDescription } from "../model/model";
import { messageOf } from "../protocol/errors";
import type { ToolResult } from "../protocol/parts";
import { redact, redactData } from "../session/secrets";
import type { Stream } from "../session/stream";

/** What one call of a tool is given, besides its arguments and its agent's context. */
export interface ToolCallScope {
  signal: AbortSignal;
  /** Writes to the call's child session. */
  stream: Stream;
  /** Writes Parts that the user sees under the call. Absent where no session is on show. */
  nested?: Stream;
}

/** With `stop`, the loop ends after this call, and later calls of the same reply are not run. */
export type ToolOutcome = ToolResult & { stop?: boolean };

export interface Tool<Context = unknown, Schema extends z.ZodObject = z.ZodObject> {
  name: string;
  description: string;
  parameters: Schema;
  /** Characters of the summary that a model is sent, where the usual cap is too small. The window still bounds it. */
  summaryLimit?: number;
  /** The tool bounds its own repetition, so the loop does not count identical calls against it. */
  repeatable?: boolean;
  /** It changes nothing and asks nobody, so it may run beside others of its kind. */
  readOnly?: boolean;
  /** A thrown error becomes a failed result, so its message should tell the model what to do next. */
  run(args: z.output<Schema>, context: Context, call: ToolCallScope): Promise<ToolOutcome>;
}

/** Infers the arguments from the schema. Annotate `run`'s second parameter to say what context the tool needs. */
export function defineTool<Context, Schema extends z.ZodObject>(tool: Tool<Context, Schema>): Tool<Context> {
  return tool;
}

export function describeTool({ name, description, parameters }: Tool<never>): ToolDescription {
  const { $schema: _dialect, ...schema } = z.toJSONSchema(parameters, {
    io: "input",
    // zod gives every integer the bounds of a safe one, which costs tokens and says nothing.
    override: ({ jsonSchema }) => {
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
    },
  });
  return { name, description, parameters: schema };
}

/** Undefined unless the text is a JSON object. No text at all means no arguments. */
export function parseArguments(text: string): Record<string, unknown> | undefined {
  try {
    return z.record(z.string(), z.unknown()).parse(JSON.parse(text.trim() || "{}"));
  } catch {
    return undefined;
  }
}

function failure(summary: string): ToolOutcome {
  return { success: false, summary };
}

export function unknownTool(tools: readonly Tool<never>[], wanted: string): ToolOutcome {
  return failure(`There is no tool "${wanted}". Use one of: ${tools.map(({ name }) => name).join(", ")}.`);
}

/** Runs a tool by name. Whatever goes wrong is a failed result that says how to recover, but for a cancel or a lost model. */
export async function callTool<Context>(
  tools: readonly Tool<Context>[],
  request: { name: string; arguments: string },
  context: Context,
  call: ToolCallScope,
): Promise<ToolOutcome> {
  const tool = tools.find(({ name }) => name === request.name);
  if (!tool) return unknownTool(tools, request.name);
  const usage = `Call ${tool.name} again with a JSON object of: ${Object.keys(tool.parameters.shape).join(", ") || "nothing"}.`;
  const given = parseArguments(request.arguments);
  if (!given) return failure(`The arguments are not a JSON object. ${usage}`);

  // Models often write null for an argument that they mean to leave out.
  const withoutNulls = Object.fromEntries(Object.entries(given).filter(([, value]) => value !== null));
  const asGiven = tool.parameters.safeParse(given);
  const args = asGiven.success ? asGiven : tool.parameters.safeParse(withoutNulls);
  if (!args.success) {
    const problems = args.error.issues.map((issue) => `${issue.path.join(".") || "arguments"}: ${issue.message}`);
    return failure(`The arguments are wrong (${problems.join("; ")}). ${usage}`);
  }
  try {
    return redactData(await tool.run(args.data, context, call));
  } catch (error) {
    call.signal.throwIfAborted();
    if (error instanceof ModelError) throw error;
    return failure(redact(messageOf(error)));
  }
}
