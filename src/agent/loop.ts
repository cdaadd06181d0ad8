import { AsyncLocalStorageProviderSingleton } from "@langchain/core/singletons";
import { Annotation, END, START, StateGraph } from "@langchain/langgraph";
import { ModelError, type ModelRequest, type Reply } from "../model/model";
import type { AssistantMessage, ModelMessage } from "../protocol/transcript";
import { compact, requestBudget } from "./compaction";
import { type AgentEnvironment, estimateTokens, generate } from "./generate";
import { loadPrompt } from "./prompts";
import { describeTool, type Tool } from "./tool";
import { ToolRunner } from "./tool-runner";
import { keepTracingOff } from "./tracing";

/** After a server says that a request is too long, the next is at most this share of it. */
const OVERFLOW_SHRINK = 0.7;

export interface AgentConfig<Context> {
  /** Prefixes the keys of the agent's Parts. */
  key: string;
  system: string;
  tools: readonly Tool<Context>[];
  context: Context;
  /** The conversation so far, ending in what the agent is asked. */
  history: readonly ModelMessage[];
  /** Requests before the loop gives up. Unlimited by default. */
  maxRounds?: number;
  /** When the model replies without a call: what to tell it so that it goes on. Without it, that reply is the answer. */
  nudge?: { text: string; times: number };
  /** Runs each time that the model has answered. What it returns is sent to the model, which then goes on. */
  review?(): Promise<string | undefined>;
  /** After each reply: the tokens of the window that the conversation now fills. */
  onContext?(tokens: number): void;
  /** Text that compaction keeps word for word. */
  pinned?(): string;
  /** Sees the whole history after each change, so that a cancel or a crash loses none of it. */
  onHistory?(history: readonly ModelMessage[]): void | Promise<void>;
}

/** `answered`: a reply with no call. `stopped`: a tool ended the loop. `repeating`: one call, again and again. */
export type AgentEnd = "answered" | "stopped" | "repeating" | "round_limit";

export interface AgentResult {
  end: AgentEnd;
  /** The text of the last reply. */
  text: string;
  /** The server ended the last reply early. */
  cutShort: boolean;
  history: ModelMessage[];
}

const LoopState = Annotation.Root({
  history: Annotation<ModelMessage[]>,
  reply: Annotation<Reply | undefined>,
  rounds: Annotation<number>,
  /** Nudges since the last call. */
  nudges: Annotation<number>,
  end: Annotation<AgentEnd | undefined>,
});
type State = typeof LoopState.State;

function isEmpty({ text, calls }: AssistantMessage): boolean {
  return !text.trim() && calls.length === 0;
}

/** The one tool loop: ask the model, run its calls, and ask again until it answers or a tool stops it. */
export async function runAgent<Context>(
  environment: AgentEnvironment,
  config: AgentConfig<Context>,
): Promise<AgentResult> {
  const runner = new ToolRunner(environment, config.tools, config.context);
  const fixed = { system: config.system, tools: runner.tools.map(describeTool) };
  const asked = config.history.findLast((message) => message.role === "user")?.text ?? "";
  const keyOf = (round: number): string => `${config.key}.${config.history.length}.${round}`;
  let budget = requestBudget(environment.model.contextTokens);

  const remember = async (history: ModelMessage[]): Promise<ModelMessage[]> => {
    await config.onHistory?.(history);
    return history;
  };

  const withinBudget = async (messages: ModelMessage[], key: string): Promise<ModelMessage[]> => {
    const request: ModelRequest = { ...fixed, messages };
    if (estimateTokens(request) <= budget) return messages;
    const pinned = config.pinned?.() ?? "";
    return remember(await compact(environment, request, { key: `${key}.compaction`, budget, asked, pinned }));
  };

  const ask = async (state: State): Promise<{ messages: ModelMessage[]; reply: Reply }> => {
    const key = keyOf(state.rounds);
    let messages = await withinBudget(state.history, key);
    try {
      return { messages, reply: await generate(environment, { ...fixed, messages }, key) };
    } catch (error) {
      if (!(error instanceof ModelError) || error.kind !== "overflow") throw error;
      // The window is smaller than the setting says. Shrink once; a second overflow goes to the user.
      const shrunk = Math.floor(estimateTokens({ ...fixed, messages }) * OVERFLOW_SHRINK);
      budget = Math.min(shrunk, error.hints.windowTokens ? requestBudget(error.hints.windowTokens) : shrunk);
      messages = await withinBudget(messages, key).catch((cause: unknown) => {
        environment.signal.throwIfAborted();
        throw cause instanceof ModelError ? cause : error;
      });
      return { messages, reply: await generate(environment, { ...fixed, messages }, key) };
    }
  };

  const model = async (state: State): Promise<Partial<State>> => {
    environment.signal.throwIfAborted();
    if (state.rounds >= (config.maxRounds ?? Number.POSITIVE_INFINITY)) return { end: "round_limit" };
    const { messages, reply } = await ask(state);
    const history = [...messages, reply.message];
    environment.stream.showUsage(environment.usage);
    config.onContext?.(estimateTokens({ ...fixed, messages: history }));
    const next = { reply, rounds: state.rounds + 1 };
    if (reply.message.calls.length > 0) return { ...next, nudges: 0, history: await remember(history) };

    const nudge =
      config.nudge ?? (isEmpty(reply.message) ? { text: loadPrompt("agent/empty-reply"), times: 1 } : undefined);
    await remember(history);
    const text = nudge && state.nudges < nudge.times ? nudge.text : await config.review?.();
    if (text === undefined) return { ...next, end: "answered", history };
    return { ...next, nudges: state.nudges + 1, history: await remember([...history, { role: "user", text }]) };
  };

  const tools = async ({ history, reply, rounds }: State): Promise<Partial<State>> => {
    let current = history;
    const end = await runner.run(keyOf(rounds - 1), reply as Reply, async (result) => {
      current = await remember([...current, result]);
    });
    return { history: current, end };
  };

  keepTracingOff();
  const graph = new StateGraph(LoopState)
    .addNode("model", model)
    .addNode("tools", tools)
    .addEdge(START, "model")
    .addConditionalEdges("model", ({ end, reply }) => (end ? END : reply?.message.calls.length ? "tools" : "model"))
    .addConditionalEdges("tools", ({ end }) => (end ? END : "model"))
    .compile({ checkpointer: false });
  const start = { history: await remember([...config.history]), rounds: 0, nudges: 0 };
  // Inside another graph's node it would otherwise write to that graph's checkpoints, and listen to its signal.
  const final = await AsyncLocalStorageProviderSingleton.runWithConfig({}, () =>
    graph.invoke(start, { recursionLimit: Number.MAX_SAFE_INTEGER }),
  );
  return {
    end: final.end ?? "answered",
    text: final.reply?.message.text ?? "",
    cutShort: final.reply?.cutShort ?? false,
    history: final.history,
  };
}
