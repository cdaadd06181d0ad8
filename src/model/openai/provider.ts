import OpenAI from "openai";
import { type Connection, clientOptions, LOOKUP_TIMEOUT_MS } from "../connection";
import { describeFailure } from "../failures";
import type { Provider } from "../model";
import { chatCompletions } from "./chat-completions";
import { responses } from "./responses";

/** Recent OpenAI models refuse tools on Chat Completions while they reason, and some have only the other API. */
const WANTS_RESPONSES = /v1\/responses|responses api/i;

class Client extends OpenAI {
  /** The client reads only `{error}`. Gemini wraps that in an array, and vLLM may leave out the outer object. */
  protected override makeStatusError(status: number, body: object, message: string | undefined, headers: Headers) {
    const first: unknown = Array.isArray(body) ? body[0] : body;
    const isBare = typeof first === "object" && first !== null && !("error" in first);
    return super.makeStatusError(status, isBare ? { error: first } : (first as object), message, headers);
  }
}

/** OpenAI itself through Responses, and any other server through Chat Completions. */
export function openai(connection: Connection): Provider {
  const client = new Client(clientOptions(connection));
  const { api = "auto", url, service } = connection;
  const apis = { chat: chatCompletions(client, connection), responses: responses(client, connection) };
  let chosen = api === "auto" ? (url === service.url ? apis.responses : apis.chat) : apis[api];
  const fail = (error: unknown): never => {
    throw describeFailure(error, connection, OpenAI);
  };

  return {
    generate: (...call) =>
      chosen(...call)
        .catch((error: unknown) => {
          const isSentOn = error instanceof OpenAI.APIError && WANTS_RESPONSES.test(error.message);
          if (!isSentOn || api !== "auto") throw error;
          chosen = apis.responses;
          return chosen(...call);
        })
        .catch(fail),
    list: () => client.models.list({ timeout: LOOKUP_TIMEOUT_MS }).then(({ data }) => data.map(({ id }) => id), fail),
  };
}
