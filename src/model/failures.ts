import { codeOf, messageOf } from "../protocol/errors";
import type { Connection } from "./connection";
import { ModelError } from "./model";

const OVERFLOW =
  /context[ _](length|size|window|limit)|maximum context|too many tokens|(prompt|input) is too long|exceeds (the maximum number of tokens|token limit)|maximum (prompt|model) length/i;
const STATED_WINDOW =
  /(?:(?:context|prompt|model) (?:length|size|window)(?: is| of)?(?: only)?|tokens >|tokens allowed) \(?(\d{4,})/i;
/** These come as a 429, but no wait mends them. */
const OUT_OF_MONEY = /insufficient_quota|credit_balance_exhausted|(spend|usage)_limit_(reached|exceeded)/;
const MESSAGE_LIMIT = 400;

/** A server's error, as either provider's client throws it. With no status, it came inside a stream that began well. */
interface Refusal extends Error {
  status: number | undefined;
  headers: Headers | undefined;
  error: unknown;
}

/** The error classes of a provider's client. */
export interface ClientErrors {
  APIError: abstract new (...args: never[]) => Refusal;
  APIConnectionError: abstract new (...args: never[]) => Error;
  APIConnectionTimeoutError: abstract new (...args: never[]) => Error;
}

function retryAfterMs(headers: Headers | undefined): number | undefined {
  const value = headers?.get("retry-after");
  if (!value) return undefined;
  const waitMs = Number.isNaN(Number(value)) ? Date.parse(value) - Date.now() : Number(value) * 1000;
  return Number.isNaN(waitMs) ? undefined : Math.max(0, waitMs);
}

function rootCause(error: unknown): string {
  return error instanceof Error && error.cause ? rootCause(error.cause) : (codeOf(error) ?? messageOf(error));
}

/** The error for a request that was too long, if that is what the server's words say. */
export function overflowIn(said: string, model: string, codes = ""): ModelError | undefined {
  return OVERFLOW.test(`${codes} ${said}`) ? overflow(said, model) : undefined;
}

export function overflow(said: string, model: string): ModelError {
  return new ModelError(
    "overflow",
    `The request is too long for ${model} (${said}). Set its real window in faultline.contextTokens or FAULTLINE_CONTEXT_TOKENS.`,
    { windowTokens: Number(STATED_WINDOW.exec(said)?.[1]) || undefined },
  );
}

function describeRefusal(refusal: Refusal, { url, apiKey, model, service }: Connection): ModelError {
  const server = `The model server at ${url}`;
  // Some servers quote the key that they refused.
  const redacted = apiKey && apiKey.length > 7 ? refusal.message.replaceAll(apiKey, "[key]") : refusal.message;
  const said = redacted.replace(/\s+/g, " ").slice(0, MESSAGE_LIMIT);
  const body = JSON.stringify(refusal.error) ?? "";
  // OpenRouter gives the status of an error inside a stream as its code.
  const status = refusal.status ?? (Number(/"code":(\d{3})\b/.exec(body)?.[1]) || undefined);

  if (status === 401 || status === 403 || /API_KEY_INVALID/.test(body)) {
    return new ModelError(
      "fatal",
      `${server} refused the key (${said}). Set it with Select Model or ${service.keyVariable}.`,
    );
  }
  if (status === 404) {
    return new ModelError(
      "fatal",
      `${server} does not serve ${model} (${said}). Correct the name or the address, which is like ${service.url}, with Select Model, or --model and ${service.urlVariable}.`,
    );
  }
  if (status && status >= 300 && status < 400) {
    const place = refusal.headers?.get("location") ?? "another address";
    return new ModelError(
      "fatal",
      `${server} has moved to ${place}. Set that with Select Model or ${service.urlVariable}.`,
    );
  }
  if (status === 413) return overflow(said, model);
  const tooLong = status === 429 ? undefined : overflowIn(said, model, body);
  if (tooLong) return tooLong;
  const mayPass = status === undefined || status === 408 || status === 429 || status >= 500;
  if (mayPass && !OUT_OF_MONEY.test(body)) {
    return new ModelError("transient", `${server} failed (${said}). Try again later.`, {
      retryAfterMs: retryAfterMs(refusal.headers),
    });
  }
  return new ModelError("fatal", `${server} refused the request (${said}). Check the model and your account with it.`);
}

/** Words whatever a provider's client threw, with the setting to change. */
export function describeFailure(error: unknown, connection: Connection, client: ClientErrors): ModelError {
  if (error instanceof ModelError) return error;
  const server = `The model server at ${connection.url}`;
  if (error instanceof client.APIConnectionTimeoutError || rootCause(error) === "ESILENT") {
    return new ModelError(
      "fatal",
      `${server} did not answer in time. Check its address and its load, or choose a faster model.`,
    );
  }
  if (error instanceof client.APIConnectionError) {
    return new ModelError(
      "unreachable",
      `${server} cannot be reached (${rootCause(error)}). Start it, or correct its address with Select Model or ${connection.service.urlVariable}.`,
    );
  }
  if (error instanceof client.APIError) return describeRefusal(error, connection);
  return new ModelError("transient", `${server} broke off its reply (${rootCause(error)}). Try again.`);
}
