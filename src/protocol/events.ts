import { z } from "zod";
import { ERROR_ACTIONS } from "./errors";
import { outcomeSchema } from "./findings";
import { partSchema } from "./parts";

const usageSchema = z.object({
  requests: z.number(),
  inputTokens: z.number(),
  outputTokens: z.number(),
  /** Input and output together. */
  tokens: z.number(),
});
export type Usage = z.infer<typeof usageSchema>;

const modeSchema = z.enum(["fuzz", "verify", "chat"]);
export type Mode = z.infer<typeof modeSchema>;

/** The process that is doing a run. */
export const ownerSchema = z.object({ pid: z.number(), started: z.string().optional() });
export type Owner = z.infer<typeof ownerSchema>;

const messageSchema = z.object({
  id: z.string(),
  role: z.enum(["user", "assistant", "system"]),
  createdAt: z.number(),
  model: z.string().optional(),
  usage: usageSchema.optional(),
});
export type Message = z.infer<typeof messageSchema>;

/** How much of the model's window the conversation fills. */
const contextSchema = z.object({ tokens: z.number(), window: z.number() });
export type ContextUse = z.infer<typeof contextSchema>;

/** Every run emits `start`, then one `complete` or `error`. `message` and `part` add or replace by id. */
export const eventBodySchema = z.discriminatedUnion("type", [
  z.object({ type: z.literal("start"), runId: z.string(), mode: modeSchema, title: z.string(), ...ownerSchema.shape }),
  z.object({ type: z.literal("message"), message: messageSchema }),
  z.object({ type: z.literal("part"), part: partSchema }),
  z.object({ type: z.literal("delta"), partId: z.string(), text: z.string() }),
  z.object({ type: z.literal("status"), status: z.enum(["busy", "retry"]), detail: z.string().optional() }),
  z.object({ type: z.literal("context"), context: contextSchema }),
  z.object({
    type: z.literal("complete"),
    runId: z.string(),
    cancelled: z.boolean(),
    outcome: outcomeSchema.optional(),
  }),
  z.object({
    type: z.literal("error"),
    runId: z.string(),
    message: z.string(),
    action: z.enum(ERROR_ACTIONS).optional(),
  }),
]);
export type EventBody = z.infer<typeof eventBodySchema>;

/** `seq` counts a session's events from 1 with no gaps, so that a view can tell when it missed one. */
export type SessionEvent = EventBody & { sessionId: string; seq: number };
