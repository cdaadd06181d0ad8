import { z } from "zod";
import { ModelError } from "../../model/model";
import { withRetries } from "../../model/retry";
import { UserError } from "../../protocol/errors";
import type { Settings } from "../../protocol/settings";
import type { Embedder, EmbeddingHost } from "./embedder";
import { whyUnreachable } from "./fetch-failure";

const OPENAI_URL = "https://api.openai.com/v1";
const TIME_LIMIT_MS = 120_000;
const MOST_DIMENSIONS = 8192;
const QUOTED_CHARACTERS = 200;
const SETTINGS = "Check faultline.search.providerModel and faultline.search.providerUrl.";
const UNOBSERVED = { waiting() {}, retrying() {} };

const replySchema = z.object({
  data: z.array(z.object({ index: z.number().default(0), embedding: z.array(z.number()).min(1).max(MOST_DIMENSIONS) })),
});

interface Endpoint {
  url: string;
  key: string | undefined;
  model: string;
}

/** Asks an OpenAI-compatible `/embeddings` endpoint. The key goes only to the server that it was given for. */
export async function providerEmbedder(
  host: EmbeddingHost,
  settings: Settings,
  lifetime: AbortSignal,
): Promise<Embedder> {
  const tidy = (url: string) => url.trim().replace(/\/+$/, "");
  const chatServer = tidy(settings.baseUrl) || OPENAI_URL;
  const server = tidy(settings.search.providerUrl) || chatServer;
  const key = server === chatServer ? (await host.apiKey("openai"))?.trim() : undefined;
  if (server === OPENAI_URL && !key) {
    throw new UserError("Embeddings from a provider need an OpenAI key, or a server in faultline.search.providerUrl.");
  }
  if (!/^https?:\/\//i.test(server) || !URL.canParse(server)) {
    throw new UserError(`"${server}" is not a server's address. ${SETTINGS}`);
  }
  const endpoint = { url: `${server}/embeddings`, key, model: settings.search.providerModel };
  return {
    model: `${endpoint.url} ${endpoint.model}`,
    batch: 96,
    embed: (texts) => withRetries(() => request(endpoint, texts, lifetime), UNOBSERVED, lifetime),
  };
}

async function request({ url, key, model }: Endpoint, texts: string[], lifetime: AbortSignal): Promise<Float32Array[]> {
  const withoutKey = (text: string) => (key ? text.replaceAll(key, "[key]") : text);
  const response = await fetch(url, {
    method: "POST",
    headers: { "content-type": "application/json", ...(key && { authorization: `Bearer ${key}` }) },
    body: JSON.stringify({ model, input: texts, encoding_format: "float" }),
    signal: AbortSignal.any([lifetime, AbortSignal.timeout(TIME_LIMIT_MS)]),
  }).catch((error) => {
    throw new ModelError("unreachable", `${url} cannot be reached (${withoutKey(whyUnreachable(error))}). ${SETTINGS}`);
  });
  if (!response.ok) {
    const said = withoutKey(await response.text())
      .replace(/\s+/g, " ")
      .slice(0, QUOTED_CHARACTERS);
    const mayPass = response.status === 429 || (response.status >= 500 && response.status !== 501);
    const retryAfterMs = Number(response.headers.get("retry-after")) * 1000 || undefined;
    const message = `${url} answered ${response.status} (${said}). ${SETTINGS}`;
    throw new ModelError(mayPass ? "transient" : "fatal", message, { retryAfterMs });
  }
  const data = replySchema.safeParse(await response.json().catch(() => undefined)).data?.data;
  if (data?.length !== texts.length || data.some(({ embedding }) => embedding.length !== data[0]?.embedding.length)) {
    throw new UserError(`${url} did not answer with one vector for each text. ${SETTINGS}`);
  }
  return data.sort((a, b) => a.index - b.index).map(({ embedding }) => Float32Array.from(embedding));
}
