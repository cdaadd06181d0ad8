import { APIConnectionError, APIConnectionTimeoutError, APIError } from "openai";
import { codeOf, messageOf } from "../../protocol/errors";
import type { ModelConfig } from "../../protocol/settings";
import { ModelError } from "../model";

const OVERFLOW =
  /context[ _](length|size|window)|maximum context|too many tokens|prompt is too long|input is too long|exceeds the maximum number of tokens/i;
const STATED_WINDOW = /(?:context (?:length|size|window)(?: is| of)?|tokens >) \(?(\d{4,})/i;
const MESSAGE_LIMIT = 400;

function retryAfterMs(headers: Headers | undefined): number | undefined {
  const value = headers?.get("retry-after");
  if (!value) return undefined;
  const waitMs = Number.isNaN(Number(value)) ? Date.parse(value) - Date.now() : Number(value) * 1000;
  return Number.isNaN(waitMs) ? undefined : Math.max(0, waitMs);
}

function rootCause(error: unknown): string {
  return error instanceof Error && error.cause ? rootCause(error.cause) : (codeOf(error) ?? messageOf(error));
}

/** Words whatever the `openai` client threw, with the setting to change. */
export function describeFailure(error: unknown, config: ModelConfig, baseUrl: string): ModelError {
  if (error instanceof ModelError) return error;
  const server = `The model server at ${baseUrl}`;
  if (error instanceof APIConnectionTimeoutError || /^UND_ERR_(HEADERS|BODY)_TIMEOUT$/.test(rootCause(error))) {
    return new ModelError(
      "fatal",
      `${server} did not answer in time. Check its address and its load, or choose a faster model.`,
    );
  }
  if (error instanceof APIConnectionError) {
    return new ModelError(
      "unreachable",
      `${server} cannot be reached (${rootCause(error)}). Start it, or correct its address with Select Model or OPENAI_BASE_URL.`,
    );
  }
  if (!(error instanceof APIError)) {
    return new ModelError("transient", `${server} broke off its reply (${rootCause(error)}). Try again.`);
  }

  // Some servers quote the key that they refused.
  const redacted =
    config.apiKey && config.apiKey.length > 7 ? error.message.replaceAll(config.apiKey, "[key]") : error.message;
  const said = redacted.replace(/\s+/g, " ").slice(0, MESSAGE_LIMIT);
  const { status } = error;
  if (status === 401 || status === 403) {
    return new ModelError("fatal", `${server} refused the key (${said}). Set it with Select Model or OPENAI_API_KEY.`);
  }
  if (status === 404) {
    return new ModelError(
      "fatal",
      `${server} does not serve ${config.model} (${said}). Correct the name or the address, which usually ends in /v1, with Select Model, or --model and OPENAI_BASE_URL.`,
    );
  }
  if (status !== 429 && (status === 413 || OVERFLOW.test(`${error.code} ${said}`))) {
    return new ModelError(
      "overflow",
      `The request is too long for ${config.model} (${said}). Set its real window in faultline.contextTokens or FAULTLINE_CONTEXT_TOKENS.`,
      { windowTokens: Number(STATED_WINDOW.exec(said)?.[1]) || undefined },
    );
  }
  // An error with no status arrived inside a stream that had begun well.
  const mayPass = status === undefined || status === 408 || status === 429 || status >= 500;
  if (mayPass && error.code !== "insufficient_quota") {
    return new ModelError("transient", `${server} failed (${said}). Try again later.`, {
      retryAfterMs: retryAfterMs(error.headers),
    });
  }
  return new ModelError("fatal", `${server} refused the request (${said}). Check the model and your account with it.`);
}
