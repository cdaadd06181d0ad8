// The small build of zod, because this file is part of the bundle that VS Code loads at activation.
import * as z from "zod/mini";
import type { EventBody } from "./events";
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
}

const pageMessageSchema = z.discriminatedUnion("type", [
  // Sent when the page loads, and when it has missed a message. The answer is `snapshot`, then `setup`.
  z.object({ type: z.literal("ping") }),
  z.object({ type: z.literal("chat"), text: questionSchema }),
  z.object({ type: z.literal("analyze"), text: questionSchema, selection: selectionSchema }),
  z.object({ type: z.literal("stop") }),
  z.object({ type: z.literal("open"), path: z.string(), line: z.optional(lineSchema) }),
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
  | { type: "toolOutput"; childSessionId: string; result: ToolResult };

/** `seq` counts the host's messages with no gaps, so that the page can tell when it missed one. */
export type HostMessage = HostMessageBody & { seq: number };
