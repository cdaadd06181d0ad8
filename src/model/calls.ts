import { randomBytes } from "node:crypto";
import { z } from "zod";
import { parseJson } from "../protocol/json";
import type { ToolDescription } from "../protocol/providers";
import type { ToolCall } from "../protocol/transcript";

const objectSchema = z.record(z.string(), z.unknown());
const jsonCallSchema = z.object({ name: z.string(), arguments: z.unknown().optional() });
const propertiesSchema = z.record(z.string(), z.object({ type: z.unknown().optional() })).catch({});

const BLOCK = /<tool_call>([\s\S]*?)(?:<\/tool_call>|$)\s*/g;
/** Qwen's coding models write the first form, and GLM the second. */
const XML_FORMS = [
  { name: /^\s*<function=([^>\s]+)>/, parameter: /<parameter=([^>\s]+)>\n?([\s\S]*?)\n?<\/parameter>/g },
  {
    name: /^\s*([\w.-]+)\s*(?:<arg_key>|$)/,
    parameter: /<arg_key>(.*?)<\/arg_key>\s*<arg_value>([\s\S]*?)<\/arg_value>/g,
  },
];

export function newCallId(): string {
  return `call_${randomBytes(6).toString("hex")}`;
}

/** A call's arguments for the history. Servers refuse a request in which they are anything but an object. */
export function argumentsObject(call: ToolCall): Record<string, unknown> {
  return objectSchema.safeParse(parseJson(call.arguments)).data ?? {};
}

/** The same as text, in the model's own spelling where that is an object. */
export function argumentsText(call: ToolCall): string {
  return objectSchema.safeParse(parseJson(call.arguments)).success ? call.arguments : "{}";
}

function readCall(body: string, tools: readonly ToolDescription[]): ToolCall | undefined {
  const json = jsonCallSchema.safeParse(parseJson(body)).data;
  const form = XML_FORMS.find(({ name }) => name.test(body));
  const tool = tools.find(({ name }) => name === (json?.name ?? form?.name.exec(body)?.[1]));
  if (!tool) return undefined;
  const call = { id: newCallId(), name: tool.name };
  if (json || !form) {
    const given = json?.arguments ?? {};
    return { ...call, arguments: typeof given === "string" ? given : JSON.stringify(given) };
  }
  const properties = propertiesSchema.parse(tool.parameters.properties);
  const entries = [...body.matchAll(form.parameter)].map(([, name = "", text = ""]) => [
    name,
    properties[name]?.type === "string" ? text : (parseJson(text) ?? text),
  ]);
  return { ...call, arguments: JSON.stringify(Object.fromEntries(entries)) };
}

/**
 * The calls that a server such as LM Studio left in the text, and the text before them. They count only where they end
 * the reply, outside a code block, and all name offered tools: anything else is a reply that speaks of calls.
 */
export function callsInText(
  text: string,
  tools: readonly ToolDescription[],
): { text: string; calls: ToolCall[] } | undefined {
  const start = text.indexOf("<tool_call>");
  if (start < 0) return undefined;
  const [before, rest] = [text.slice(0, start), text.slice(start)];
  const isQuoted = before.split("```").length % 2 === 0;
  if (isQuoted || rest.replace(BLOCK, "")) return undefined;
  const calls = [...rest.matchAll(BLOCK)].map(([, body = ""]) => readCall(body, tools));
  return calls.every((call) => call !== undefined) ? { text: before.trimEnd(), calls } : undefined;
}
