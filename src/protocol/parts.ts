import { z } from "zod";
import { ERROR_ACTIONS } from "./errors";
import { findingSchema, outcomeSchema } from "./findings";
import { chartSchema, exhibitsSchema, graphSchema, stagesSchema } from "./pictures";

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

/** How far a question to the user has come. `failed`: it was approved, and then could not be done. */
const decisionSchema = z.enum(["waiting", "approved", "rejected", "unanswered", "failed", "undone"]);
export type Decision = z.infer<typeof decisionSchema>;

/** `unproven`: the finding no longer replays, or could not be replayed, and that alone shows too little. */
const fixStatusSchema = z.enum(["fixed", "not_fixed", "unproven"]);
export type FixStatus = z.infer<typeof fixStatusSchema>;

/** One of the many targets of a run. `percent` is of its reachable lines. */
const targetRowSchema = z.object({
  name: z.string(),
  file: z.string(),
  line: z.number(),
  status: statusSchema,
  outcome: outcomeSchema.optional(),
  executions: z.number().optional(),
  percent: z.number().optional(),
  findings: z.number().optional(),
  note: z.string().optional(),
});

/** A richer way to show a Part. The Part's own fields always make sense without it. */
const viewSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("finding"), finding: findingSchema, exhibits: exhibitsSchema.optional() }),
  // These two go with a todo list, and the others with text.
  graphSchema.extend({ kind: z.literal("graph") }),
  stagesSchema.extend({ kind: z.literal("stages") }),
  chartSchema.extend({ kind: z.literal("chart") }),
  z.object({ kind: z.literal("targets"), rows: z.array(targetRowSchema) }),
  z.object({ kind: z.literal("outcome"), outcome: outcomeSchema }),
  z.object({ kind: z.literal("error"), action: z.enum(ERROR_ACTIONS).optional() }),
  z.object({ kind: z.literal("notice") }),
  z.object({ kind: z.literal("compaction"), summary: z.string() }),
  z.object({
    kind: z.literal("edit"),
    decision: decisionSchema,
    file: z.string(),
    /** The hunks of a unified diff. */
    diff: z.string(),
    /** The names under which the session keeps the file's two versions. A new file has no `before`. */
    before: z.string().optional(),
    after: z.string(),
  }),
  z.object({
    kind: z.literal("approval"),
    decision: decisionSchema,
    title: z.string(),
    detail: z.string(),
    /** What Always and Never would cover, where that is more than `detail`. */
    covers: z.string().optional(),
    /** The decision holds for every later time too. */
    remembered: z.boolean().optional(),
  }),
  z.object({
    kind: z.literal("review"),
    decision: decisionSchema,
    title: z.string(),
    stage: z.string(),
    /** What the person is to read. */
    files: z.array(z.string()),
    /** What an approval would waive. */
    proposal: z.string().optional(),
    comment: z.string().optional(),
  }),
  z.object({
    kind: z.literal("fix"),
    status: fixStatusSchema,
    finding: findingSchema,
    /** The folders of the findings that the check was the first to find. */
    fresh: z.array(z.string()).optional(),
    /** A command has changed what the finding's replay rests on. */
    tampered: z.boolean().optional(),
  }),
  // This turn takes the place of the run `replaces` and of all after it, which the model no longer sees.
  z.object({ kind: z.literal("resend"), replaces: z.string() }),
]);
export type View = z.infer<typeof viewSchema>;
export type ViewOf<Kind extends View["kind"]> = Extract<View, { kind: Kind }>;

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

const partExtrasSchema = z.object({
  // A Part whose view only a later version knows is shown without it.
  view: viewSchema.optional().catch(undefined).optional(),
  providerData: z.unknown().optional(),
});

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
