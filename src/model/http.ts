import http, { type IncomingMessage } from "node:http";
import https from "node:https";
import { Readable } from "node:stream";

/** How long a server may say nothing. A local model on a CPU can take many minutes over a long prompt. */
export const SILENCE_LIMIT_MS = 60 * 60_000;
const MAX_REDIRECTS = 5;
const WITHOUT_BODY = [204, 205, 304];

function send(url: URL, init: RequestInit): Promise<IncomingMessage> {
  return new Promise((resolve, reject) => {
    const options = {
      method: init.method,
      headers: Object.fromEntries(new Headers(init.headers)),
      signal: init.signal ?? undefined,
      timeout: SILENCE_LIMIT_MS,
    };
    let response: IncomingMessage | undefined;
    const request = (url.protocol === "https:" ? https : http).request(url, options, (incoming) => {
      response = incoming;
      resolve(incoming);
    });
    request.on("timeout", () => {
      (response ?? request).destroy(Object.assign(new Error("timed out"), { code: "ESILENT" }));
    });
    request.on("error", reject).end(init.body ?? undefined);
  });
}

/**
 * `fetch` for a body of text or bytes, without its limit of five minutes' silence. A dispatcher cannot lift that limit, since
 * VS Code replaces it with its own. VS Code gives `http` and `https` the same proxy and certificates.
 */
async function patientFetch(address: string | URL | Request, init: RequestInit = {}): Promise<Response> {
  let url = new URL(String(address));
  for (let redirects = 0; ; redirects++) {
    const incoming = await send(url, init);
    const { statusCode: status = 500, headers, headersDistinct } = incoming;
    const next = [307, 308].includes(status) && headers.location ? new URL(headers.location, url) : undefined;
    // The key travels with the request, so it follows no redirect to another server.
    if (next && redirects < MAX_REDIRECTS && isSameServer(url, next)) {
      incoming.resume();
      url = next;
      continue;
    }
    const body = WITHOUT_BODY.includes(status) ? null : (Readable.toWeb(incoming) as ReadableStream);
    const pairs = Object.entries(headersDistinct).map(([name, values = []]): [string, string] => [
      name,
      values.join(", "),
    ]);
    return new Response(body, { status, headers: pairs });
  }
}

/** How requests reach a model. An engine that is not on the editor's thread has them made there instead. */
export const modelTransport: { fetch: typeof fetch } = { fetch: patientFetch };

function isSameServer(from: URL, to: URL): boolean {
  return to.origin === from.origin || (to.host === from.host && to.protocol === "https:");
}
