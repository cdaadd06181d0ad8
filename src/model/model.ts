import { UserError } from "../protocol/errors";
import type { ToolDescription } from "../protocol/providers";
import type { AssistantMessage, ModelMessage } from "../protocol/transcript";

export type { ToolDescription };

export interface ModelRequest {
  system: string;
  messages: readonly ModelMessage[];
  tools: readonly ToolDescription[];
}

/** More of a reply. `restate` replaces all of it so far, where some turns out to be reasoning or a call. */
export type Delta = { type: "text" | "reasoning"; text: string } | { type: "restate"; reasoning: string; text: string };

export interface Reply {
  message: AssistantMessage;
  /** The output limit or a content filter ended the reply, so its text or its last call is incomplete. */
  cutShort: boolean;
  /** Some servers report none. */
  usage?: { inputTokens: number; outputTokens: number } | undefined;
}

/** Makes one attempt, and fails with a `ModelError`. */
export type Generate = (request: ModelRequest, onDelta: (delta: Delta) => void, signal: AbortSignal) => Promise<Reply>;

/** A connection to one provider's API. */
export interface Provider {
  generate: Generate;
  /** The names of the server's models. */
  list(): Promise<string[]>;
}

export interface Model {
  /** `PROVIDER/NAME`. */
  readonly id: string;
  readonly contextTokens: number;
  readonly generate: Generate;
}

/** `transient` and `unreachable` are worth another attempt, `overflow` a shorter request, and `fatal` neither. */
export type FailureKind = "transient" | "unreachable" | "overflow" | "fatal";

export class ModelError extends UserError {
  constructor(
    readonly kind: FailureKind,
    message: string,
    /** What the server said of when to try again, and of how much it takes. */
    readonly hints: { retryAfterMs?: number | undefined; windowTokens?: number | undefined } = {},
  ) {
    super(message, { action: "selectModel" });
  }
}
