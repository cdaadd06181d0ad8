import { z } from "zod";

const toolCallSchema = z.object({
  id: z.string(),
  name: z.string(),
  /** As the model wrote them, which is not always JSON. */
  arguments: z.string(),
  providerData: z.record(z.string(), z.unknown()).optional(),
});
export type ToolCall = z.infer<typeof toolCallSchema>;

/** One entry of what a model is sent, in no provider's format. `providerData` goes back to its provider unchanged. */
export const modelMessageSchema = z.discriminatedUnion("role", [
  z.object({ role: z.literal("user"), text: z.string() }),
  z.object({
    role: z.literal("assistant"),
    text: z.string(),
    calls: z.array(toolCallSchema),
    providerData: z.record(z.string(), z.unknown()).optional(),
  }),
  z.object({ role: z.literal("tool"), callId: z.string(), text: z.string(), outputId: z.string().optional() }),
]);
export type ModelMessage = z.infer<typeof modelMessageSchema>;
export type AssistantMessage = Extract<ModelMessage, { role: "assistant" }>;
