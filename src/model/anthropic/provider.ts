import Anthropic from "@anthropic-ai/sdk";
import type { MessageCreateParamsStreaming } from "@anthropic-ai/sdk/resources/messages";
import {
  type Connection,
  clientOptions,
  LOOKUP_TIMEOUT_MS,
  refuseWebPage,
  requestOptions,
  unfinishedReply,
} from "../connection";
import { describeFailure } from "../failures";
import type { Generate, Provider } from "../model";
import { toHistory } from "./history";
import { readReply } from "./reply";

/** The output limit for a model that the server does not describe, and the most that any is given. */
const SAFE_OUTPUT_TOKENS = 8192;
const MOST_OUTPUT_TOKENS = 32_000;
const LEAST_THINKING_TOKENS = 1024;
const BAD_SIGNATURE = /signature.*thinking|thinking.*(signature|cannot be modified)/i;

type Limits = Pick<MessageCreateParamsStreaming, "max_tokens" | "thinking">;

/** Each generation of models takes another form of `thinking`, and the server says which. A gateway may not. */
async function limitsOf(client: Anthropic, { name, maxTokens }: Connection, signal: AbortSignal): Promise<Limits> {
  const options = { ...requestOptions(signal), timeout: LOOKUP_TIMEOUT_MS };
  const model = await client.models.retrieve(name, {}, options).catch(() => undefined);
  const max_tokens = maxTokens ?? Math.min(model?.max_tokens ?? SAFE_OUTPUT_TOKENS, MOST_OUTPUT_TOKENS);
  const forms = model?.capabilities?.thinking?.types;
  if (forms?.adaptive?.supported) return { max_tokens, thinking: { type: "adaptive", display: "summarized" } };
  const budget_tokens = Math.floor(max_tokens / 4);
  const mayThink = forms?.enabled?.supported && budget_tokens >= LEAST_THINKING_TOKENS;
  return { max_tokens, ...(mayThink && { thinking: { type: "enabled", budget_tokens } }) };
}

/** Anthropic's Messages API, with thinking and prompt caching. */
export function anthropic(connection: Connection): Provider {
  const client = new Anthropic({ ...clientOptions(connection), streamIdleTimeout: null, openTelemetry: false });
  const refused = new Set<string>();
  let limits: Limits | undefined;
  const fail = (error: unknown): never => {
    throw describeFailure(error, connection, Anthropic);
  };

  const generate: Generate = async (request, onDelta, signal) => {
    limits ??= await limitsOf(client, connection, signal);
    const { messages, conversation, replayed } = toHistory(connection.name, request, refused);
    const tools = request.tools.map(({ name, description, parameters }) => ({
      name,
      description,
      input_schema: { ...parameters, type: "object" as const },
    }));
    const body: MessageCreateParamsStreaming = {
      ...limits,
      model: connection.name,
      stream: true,
      // The tools come before the system prompt in the cache, so this mark serves both.
      system: [{ type: "text", text: request.system, cache_control: { type: "ephemeral" } }],
      ...(tools.length > 0 && { tools }),
      messages,
    };
    try {
      const { data, response } = await client.messages.create(body, requestOptions(signal)).withResponse();
      refuseWebPage(connection, response);
      const reply = await readReply(data, conversation, onDelta);
      if (!reply) throw unfinishedReply(connection, "Anthropic's Messages");
      return reply;
    } catch (error) {
      // Thinking from another account or gateway does not verify, and the conversation can go on without it.
      if (!(error instanceof Anthropic.APIError && BAD_SIGNATURE.test(error.message)) || replayed.length === 0)
        throw error;
      for (const digest of replayed) refused.add(digest);
      return generate(request, onDelta, signal);
    }
  };

  return {
    generate: (...call) => generate(...call).catch(fail),
    list: () =>
      client.models
        .list({ limit: 1000 }, { timeout: LOOKUP_TIMEOUT_MS })
        .then(({ data }) => data.map(({ id }) => id), fail),
  };
}
