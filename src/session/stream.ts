import { isCancelled, messageOf } from "../protocol/errors";
import type { Usage } from "../protocol/events";
import type { Part, PartBody, ToolResult, View } from "../protocol/parts";
import { newId, type Session } from "./session";

/** The id of the Part, in a tool call's child session, that holds its whole result. */
const OUTPUT_PART = "output";
const STEP_SUMMARY_LIMIT = 4000;

interface Origin {
  runId: string;
  messageId: string;
  /** The Part that this stream's Parts nest under. */
  parentId?: string;
}

/** A tool Part from its first appearance to its result. */
export interface ToolActivity {
  /** Writes to the call's child session. */
  readonly child: Stream;
  /** Writes Parts that show under the call's own. */
  readonly nested: Stream;
  start(): void;
  /**
   * Shows the result with its summary cut to `limit` characters, and stores the rest in the child session.
   * Returns the summary as shown, and whether the child session holds more text than that.
   */
  finish(result: ToolResult, limit: number): { summary: string; hasMore: boolean };
}

/** Cuts at a line end where one is near, and never inside a surrogate pair. */
export function cutText(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const lineEnd = text.lastIndexOf("\n", limit);
  return text.slice(0, lineEnd > limit / 2 ? lineEnd : limit).replace(/[\ud800-\udbff]$/, "");
}

/** A tool call's whole result, from its child session. */
export async function readToolOutput(session: Session, childId: string): Promise<ToolResult | undefined> {
  const part = (await session.openChild(childId))?.state.parts.get(OUTPUT_PART);
  return part?.type === "tool" ? part.result : undefined;
}

/**
 * How a run writes Parts. A Part is named by a key: the same key replaces it where it stands, so a step that is
 * repeated after a resume shows once.
 */
export class Stream {
  constructor(
    readonly session: Session,
    private readonly origin: Origin,
  ) {}

  /** Adds or replaces the Part with this key. */
  put(key: string, body: PartBody): void {
    this.putById(this.idOf(key), body);
  }

  /** The Part with this key, which a run that was resumed may have put earlier. */
  shown(key: string): Part | undefined {
    return this.session.state.parts.get(this.idOf(key));
  }

  /** Adds Markdown as a new Part. Inside a step that may be repeated, use `put` with a key. */
  say(text: string, view?: View): void {
    this.put(newId(), { type: "text", text, ...(view && { view }) });
  }

  /** Extends a text or reasoning Part. */
  append(key: string, text: string): void {
    this.session.emit({ type: "delta", partId: this.idOf(key), text });
  }

  /** Shows what the run has used so far. */
  showUsage(usage: Usage): void {
    const message = this.session.state.messages.get(this.origin.messageId);
    if (message) this.session.emit({ type: "message", message: { ...message, usage: { ...usage } } });
  }

  /** A stream whose Parts nest under the Part with this key. Its keys are its own. */
  under(key: string): Stream {
    return new Stream(this.session, { ...this.origin, parentId: this.idOf(key) });
  }

  /** Adds a pending tool Part. */
  tool(key: string, toolName: string, parameters: Record<string, unknown>): ToolActivity {
    const base = { type: "tool", toolName, parameters } as const;
    const child = new Stream(this.session.createChild(toolName), { runId: this.origin.runId, messageId: "call" });
    this.put(key, { ...base, state: "pending" });
    return {
      child,
      nested: this.under(key),
      start: () => this.put(key, { ...base, state: "running" }),
      finish: (result, limit) => {
        const { success, data } = result;
        const state = success ? "completed" : "error";
        const summary = cutText(result.summary, limit);
        const details = result.details ?? result.summary;
        child.putById(OUTPUT_PART, { ...base, state, result: { success, summary, details, data } });
        child.session.flush();
        this.put(key, { ...base, state, result: { success, summary }, childSessionId: child.session.id });
        return { summary, hasMore: details !== summary };
      },
    };
  }

  /**
   * Shows work that no model asked for, such as a build, as a tool Part. `describe` words its result.
   * If `work` throws, the Part shows the error and the error goes on.
   */
  async step<T>(
    key: string,
    toolName: string,
    parameters: Record<string, unknown>,
    work: () => Promise<T>,
    describe: (value: T) => ToolResult,
  ): Promise<T> {
    const activity = this.tool(key, toolName, parameters);
    activity.start();
    try {
      const value = await work();
      activity.finish(describe(value), STEP_SUMMARY_LIMIT);
      return value;
    } catch (error) {
      if (!isCancelled(error)) activity.finish({ success: false, summary: messageOf(error) }, STEP_SUMMARY_LIMIT);
      throw error;
    }
  }

  /** The id of the Part with this key. */
  idOf(key: string): string {
    return `${this.origin.parentId ?? this.origin.runId}/${key}`;
  }

  private putById(id: string, body: PartBody): void {
    const updatedAt = Date.now();
    const createdAt = this.session.state.parts.get(id)?.createdAt ?? updatedAt;
    this.session.emit({
      type: "part",
      part: { id, sessionId: this.session.id, ...this.origin, ...body, createdAt, updatedAt },
    });
  }
}
