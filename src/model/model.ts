import { UserError } from "../protocol/errors";
import type { AssistantMessage, ModelMessage } from "../protocol/transcript";

/** A tool as a model sees it. `parameters` is a JSON Schema. */
export interface ToolDescription {
  name: string;
  description: string;
  parameters: Record<string, unknown>;
}

export interface ModelRequest {
  system: string;
  messages: readonly ModelMessage[];
  tools: readonly ToolDescription[];
}

export interface Delta {
  type: "text" | "reasoning";
  text: string;
}

export interface Reply {
  message: AssistantMessage;
  /** The output limit or a content filter ended the reply, so its text or its last call is incomplete. */
  cutShort: boolean;
  /** Some servers report none. */
  usage?: { inputTokens: number; outputTokens: number } | undefined;
}

/** What each provider implements. `generate` makes one attempt, and fails with a `ModelError`. */
export interface Model {
  /** `PROVIDER/NAME`. */
  readonly id: string;
  readonly contextTokens: number;
  generate(request: ModelRequest, onDelta: (delta: Delta) => void, signal: AbortSignal): Promise<Reply>;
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
