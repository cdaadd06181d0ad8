import { isDeepStrictEqual } from "node:util";
import type { Reply } from "../model/model";
import type { ModelMessage, ToolCall } from "../protocol/transcript";
import type { ToolActivity } from "../session/stream";
import type { AgentEnvironment } from "./generate";
import { loadPrompt } from "./prompts";
import { outputHint, readOutputTool } from "./read-output";
import { callTool, parseArguments, type Tool, type ToolOutcome } from "./tool";

/** Characters of a result that a model is sent. */
const SUMMARY_LIMIT = 8000;
/** One result takes at most about a sixth of the window. */
const CHARACTERS_PER_WINDOW_TOKEN = 0.5;
const REPEATS_TO_WARN = 3;
const REPEATS_TO_STOP = 5;
const CALLS_AT_ONCE = 8;

type End = "stopped" | "repeating" | undefined;

interface PendingCall {
  call: ToolCall;
  activity: ToolActivity;
  /** How many times running it has been made. */
  repeats: number;
}

/** Returns how many times running it has been given an equal value. */
function streakCounter(): (value: unknown) => number {
  let last: unknown;
  let times = 0;
  return (value) => {
    times = value !== undefined && isDeepStrictEqual(value, last) ? times + 1 : 1;
    last = value;
    return times;
  };
}

/** Runs the calls of one agent's replies, each in a child session, and watches for a model that is going round. */
export class ToolRunner<Context> {
  readonly tools: readonly Tool<Context>[];
  private readonly countCall = streakCounter();
  private readonly countReply = streakCounter();

  constructor(
    private readonly environment: AgentEnvironment,
    tools: readonly Tool<Context>[],
    private readonly context: Context,
  ) {
    this.tools = [...tools, readOutputTool(environment.stream.session, this.limitOf(undefined))];
  }

  /**
   * Runs a reply's calls: read-only neighbours together, and all others in order. Results are handed over in the
   * order of the calls. Says whether the loop should end.
   */
  async run(key: string, reply: Reply, onResult: (result: ModelMessage) => Promise<void>): Promise<End> {
    const { stream, signal } = this.environment;
    const replyRepeats = this.countReply(this.identity(reply.message.calls));
    const pending = reply.message.calls.map((call, index) => ({
      call,
      activity: stream.tool(`${key}.call${index}`, call.name, parseArguments(call.arguments) ?? {}),
      repeats: Math.max(replyRepeats, this.countCall(this.identity([call]))),
    }));
    let end: End;
    const runOne = async ({ call, activity, repeats }: PendingCall): Promise<ModelMessage> => {
      if (repeats >= REPEATS_TO_STOP) end ??= "repeating";
      const outcome = end
        ? { success: false, summary: loadPrompt(end === "stopped" ? "agent/not-run" : "agent/repeat-stop") }
        : await this.execute(call, activity, reply.cutShort);
      if (outcome.stop) end = "stopped";
      const warning = !end && repeats >= REPEATS_TO_WARN ? loadPrompt("agent/repeat-warning", { repeats }) : undefined;
      return this.toMessage(call, activity, outcome, warning);
    };
    for (const batch of this.batches(pending)) {
      signal.throwIfAborted();
      // Every call has ended before one's failure goes on, so that none writes to a run that is over.
      const settled = await Promise.allSettled(batch.map(runOne));
      for (const result of settled) if (result.status === "fulfilled") await onResult(result.value);
      for (const result of settled) if (result.status === "rejected") throw result.reason;
    }
    return end;
  }

  private batches(calls: readonly PendingCall[]): PendingCall[][] {
    const reads = ({ call }: PendingCall) => this.find(call.name)?.readOnly;
    const batches: PendingCall[][] = [];
    for (const call of calls) {
      const last = batches.at(-1);
      if (last && last.length < CALLS_AT_ONCE && last.every(reads) && reads(call)) last.push(call);
      else batches.push([call]);
    }
    return batches;
  }

  private async execute(call: ToolCall, activity: ToolActivity, cutShort: boolean): Promise<ToolOutcome> {
    if (cutShort && !parseArguments(call.arguments)) return { success: false, summary: loadPrompt("agent/cut-short") };
    activity.start();
    const scope = { signal: this.environment.signal, stream: activity.child, nested: activity.nested };
    return callTool(this.tools, call, this.context, scope);
  }

  private toMessage(
    call: ToolCall,
    activity: ToolActivity,
    outcome: ToolOutcome,
    warning: string | undefined,
  ): ModelMessage {
    const { summary, hasMore } = activity.finish(outcome, this.limitOf(call.name));
    const outputId = activity.child.session.id;
    const whole = outcome.details ?? outcome.summary;
    const hint = hasMore ? outputHint(outputId, whole.startsWith(summary) ? summary.length : 0) : undefined;
    const text = [outcome.success ? summary || "Done." : `Failed: ${summary}`, hint, warning]
      .filter(Boolean)
      .join("\n");
    return { role: "tool", callId: call.id, text, outputId };
  }

  private limitOf(toolName: string | undefined): number {
    const wanted = toolName === undefined ? undefined : this.find(toolName)?.summaryLimit;
    return Math.min(
      wanted ?? SUMMARY_LIMIT,
      Math.floor(this.environment.model.contextTokens * CHARACTERS_PER_WINDOW_TOKEN),
    );
  }

  /** What makes calls the same as others. Undefined for those that may be repeated. */
  private identity(calls: readonly ToolCall[]): unknown {
    if (calls.some(({ name }) => this.find(name)?.repeatable)) return undefined;
    return calls.map(({ name, arguments: args }) => [name, parseArguments(args) ?? args]);
  }

  private find(name: string): Tool<Context> | undefined {
    return this.tools.find((tool) => tool.name === name);
  }
}
