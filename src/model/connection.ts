import { UserError } from "../protocol/errors";
import type { Service } from "../protocol/providers";
import type { ModelConfig } from "../protocol/settings";
import { modelTransport, SILENCE_LIMIT_MS } from "./http";
import { ModelError } from "./model";

/** For requests that make no model think, such as the list of models. */
export const LOOKUP_TIMEOUT_MS = 15_000;

/** A model's configuration, once its address and key are known to be usable. */
export interface Connection extends ModelConfig {
  service: Service;
  /** The model's name at its provider. */
  name: string;
  url: string;
}

export function connect(service: Service, name: string, config: ModelConfig): Connection {
  const { baseUrl, apiKey } = config;
  const refuse = (message: string): UserError => new UserError(message, { action: "selectModel" });
  if (baseUrl && !(/^https?:\/\//i.test(baseUrl) && URL.canParse(baseUrl))) {
    throw refuse(
      `"${baseUrl}" is not a server's address. Give one like ${service.url} in Select Model or ${service.urlVariable}.`,
    );
  }
  if (!baseUrl && !apiKey) {
    throw refuse(
      `${service.title} needs a key. Enter one with Select Model or ${service.keyVariable}, or give your own server in ${service.urlVariable}.`,
    );
  }
  if (apiKey && /[^!-~]/.test(apiKey)) {
    throw refuse(
      `The key holds a space, a line break or another character that no key has. Enter it again with Select Model or ${service.keyVariable}.`,
    );
  }
  return { ...config, service, name, url: baseUrl?.replace(/\/+$/, "") || service.url };
}

/** What the clients of both providers are made with. */
export function clientOptions({ url, apiKey }: Connection) {
  return {
    baseURL: url,
    // The clients insist on a key, which local servers ignore.
    apiKey: apiKey || "none",
    // Retries are ours, so that the user sees them.
    maxRetries: 0,
    timeout: SILENCE_LIMIT_MS,
    fetch: modelTransport.fetch,
    logLevel: "off",
  } as const;
}

/** The clients never remove their listener, so each request gets a signal of its own. */
export function requestOptions(signal: AbortSignal): { signal: AbortSignal } {
  return { signal: AbortSignal.any([signal]) };
}

export function refuseWebPage({ url, service }: Connection, response: Response): void {
  if (!response.headers.get("content-type")?.includes("html")) return;
  throw new ModelError(
    "fatal",
    `${url} answers with a web page. Give the address of the model's API, like ${service.url}.`,
  );
}

export function unfinishedReply({ url }: Connection, api: string): ModelError {
  return new ModelError(
    "transient",
    `The model server at ${url} did not finish its reply. Check that it streams ${api}.`,
  );
}
