import { z } from "zod";
import { ERROR_ACTIONS } from "./errors";
import { findingSchema, outcomeSchema } from "./findings";

export const statusSchema = z.enum([
  "pending",
  "in_progress",
  "completed",
  "cancelled",
  "failed",
  "skipped",
  "waiting",
]);
export type Status = z.infer<typeof statusSchema>;

export interface TodoItem {
  id: string;
  content: string;
  status: Status;
  children?: TodoItem[] | undefined;
}

const todoItemSchema: z.ZodType<TodoItem> = z.object({
  id: z.string(),
  content: z.string(),
  status: statusSchema,
  children: z.lazy(() => z.array(todoItemSchema)).optional(),
});

/** A richer way to show a Part. The Part's own fields always make sense without it. */
const viewSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("finding"), finding: findingSchema }),
  z.object({ kind: z.literal("outcome"), outcome: outcomeSchema }),
  z.object({ kind: z.literal("error"), action: z.enum(ERROR_ACTIONS).optional() }),
  z.object({ kind: z.literal("notice") }),
  z.object({ kind: z.literal("compaction"), summary: z.string() }),
]);
export type View = z.infer<typeof viewSchema>;

const toolResultSchema = z.object({
  success: z.boolean(),
  /** The useful content, which is what a model reads. */
  summary: z.string(),
  /** The whole output, where there is more than the summary. */
  details: z.string().optional(),
  /** The same result for programs. */
  data: z.unknown().optional(),
});
export type ToolResult = z.infer<typeof toolResultSchema>;

const partBodySchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("text"), text: z.string() }),
  z.object({ type: z.literal("reasoning"), text: z.string() }),
  z.object({
    type: z.literal("tool"),
    toolName: z.string(),
    parameters: z.record(z.string(), z.unknown()),
    state: z.enum(["pending", "running", "completed", "error"]),
    result: toolResultSchema.optional(),
    /** The child session that holds the call's whole output. */
    childSessionId: z.string().optional(),
  }),
  z.object({ type: z.literal("goal"), title: z.string(), description: z.string(), status: statusSchema }),
  z.object({ type: z.literal("progress"), message: z.string(), current: z.number(), total: z.number() }),
  z.object({ type: z.literal("todo"), items: z.array(todoItemSchema) }),
]);

const partExtrasSchema = z.object({ view: viewSchema.optional(), providerData: z.unknown().optional() });

const partIdentitySchema = z.object({
  id: z.string(),
  messageId: z.string(),
  sessionId: z.string(),
  runId: z.string().optional(),
  parentId: z.string().optional(),
  createdAt: z.number(),
  updatedAt: z.number(),
});

/** What a Part says, without its place in a session. */
export type PartBody = z.infer<typeof partBodySchema> & z.infer<typeof partExtrasSchema>;

export const partSchema = partBodySchema.and(partExtrasSchema.extend(partIdentitySchema.shape));
export type Part = PartBody & z.infer<typeof partIdentitySchema>;
export type PartOf<Type extends Part["type"]> = Extract<Part, { type: Type }>;
