// The small build of zod, because this file is part of the bundle that VS Code loads at activation.
import * as z from "zod/mini";
import type { EventBody } from "./events";
import type { MentionOffer } from "./mentions";
import type { ToolResult } from "./parts";
import type { SessionSnapshot } from "./session-state";

/** The only commands that the page may run, each under `faultline.`. */
const PAGE_COMMANDS = [
  "fuzzFunction",
  "verifyModule",
  "newChat",
  "history",
  "resume",
  "selectModel",
  "doctor",
  "openSettings",
] as const;
export type PageCommand = (typeof PAGE_COMMANDS)[number];

const lineSchema = z.int().check(z.positive());
const questionSchema = z.string().check(z.minLength(1));

const selectionSchema = z.object({
  file: z.string(),
  startLine: z.optional(lineSchema),
  endLine: z.optional(lineSchema),
});
/** Code that a question is about. Without lines, the whole file. */
export type CodeSelection = z.infer<typeof selectionSchema>;

/** A question that is not yet sent. */
export interface Draft {
  text: string;
  selection?: CodeSelection | undefined;
  /** The run of the message that is being edited. */
  replaces?: string | undefined;
}

/** A message that waits for the work before it. */
export interface QueuedMessage {
  id: number;
  text: string;
}

const pageMessageSchema = z.discriminatedUnion("type", [
  // Sent when the page loads, and when it has missed a message. The answer is `snapshot`, then `setup`.
  z.object({ type: z.literal("ping") }),
  z.object({ type: z.literal("chat"), text: questionSchema, replaces: z.optional(z.string()) }),
  z.object({
    type: z.literal("analyze"),
    text: questionSchema,
    selection: selectionSchema,
    replaces: z.optional(z.string()),
  }),
  // Takes a queued message back into the input.
  z.object({ type: z.literal("unqueue"), id: z.int() }),
  z.object({ type: z.literal("mentions"), query: z.string() }),
  z.object({
    type: z.literal("answer"),
    partId: z.string(),
    answer: z.enum(["approved", "rejected"]),
    remember: z.optional(z.boolean()),
    comment: z.optional(z.string()),
  }),
  z.object({ type: z.literal("openDiff"), partId: z.string() }),
  z.object({ type: z.literal("undo"), runId: z.string() }),
  z.object({ type: z.literal("fix"), dir: z.string() }),
  z.object({ type: z.literal("copy"), text: z.string() }),
  z.object({ type: z.literal("stop") }),
  z.object({ type: z.literal("open"), path: z.string(), line: z.optional(lineSchema) }),
  z.object({ type: z.literal("openWaveform"), path: z.string() }),
  z.object({ type: z.literal("toolOutput"), childSessionId: z.string() }),
  z.object({ type: z.literal("command"), command: z.enum(PAGE_COMMANDS) }),
]);
export type PageMessage = z.infer<typeof pageMessageSchema>;

/** Undefined for anything that the page is not meant to send. */
export function parsePageMessage(input: unknown): PageMessage | undefined {
  return pageMessageSchema.safeParse(input).data;
}

/** What the page needs to know besides the session. */
export interface PageSetup {
  /** Undefined while Faultline works by rule alone. */
  model: string | undefined;
  /** Whether the session on show has a run that can go on. */
  resumable: boolean;
}

export type HostMessageBody =
  | EventBody
  | { type: "snapshot"; session: SessionSnapshot | undefined }
  | { type: "setup"; setup: PageSetup }
  | { type: "compose"; draft: Partial<Draft> }
  | { type: "queue"; messages: QueuedMessage[] }
  | { type: "mentions"; query: string; offers: MentionOffer[] }
  | { type: "toolOutput"; childSessionId: string; result: ToolResult };

/** `seq` counts the host's messages with no gaps, so that the page can tell when it missed one. */
export type HostMessage = HostMessageBody & { seq: number };
