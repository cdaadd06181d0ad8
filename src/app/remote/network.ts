// VS Code gives its proxy and certificates to its own thread alone, so the engine's requests are made there.
import { modelTransport } from "../../model/http";

interface Sent extends Pick<RequestInit, "method" | "redirect" | "signal"> {
  headers: [string, string][];
  body: Uint8Array<ArrayBuffer> | undefined;
}

interface Received extends Pick<Response, "status" | "statusText" | "url"> {
  headers: [string, string][];
  body: AsyncIterable<Uint8Array> | null;
}

type Carrier = (url: string, request: Sent) => Promise<Received>;

export type Network = Record<"general" | "model", Carrier>;

function carrierOf(owner: { fetch: typeof fetch }): Carrier {
  return async (address, request) => {
    const { status, statusText, url, headers, body } = await owner.fetch(address, request);
    return { status, statusText, url, headers: [...headers], body };
  };
}

function streamOf(pieces: AsyncIterable<Uint8Array>): ReadableStream<Uint8Array> {
  const iterator = pieces[Symbol.asyncIterator]();
  return new ReadableStream({
    async pull(controller) {
      const { done, value } = await iterator.next();
      if (done) controller.close();
      else controller.enqueue(value);
    },
    // Not awaited: the other end first finishes the read that is under way, and the server may be silent.
    cancel: () => void iterator.return?.().catch(() => undefined),
  });
}

function fetchThrough(carry: Carrier): typeof fetch {
  return async (input, init) => {
    const request = new Request(input, { ...init, signal: null });
    const given = init?.signal ?? (input instanceof Request ? input.signal : undefined);
    const { method, redirect } = request;
    const body = request.body ? new Uint8Array(await request.arrayBuffer()) : undefined;
    const sent = { method, redirect, headers: [...request.headers], body, signal: given };
    const { url, body: pieces, ...head } = await carry(request.url, sent);
    return Object.defineProperty(new Response(pieces && streamOf(pieces), head), "url", { value: url });
  };
}

/** On the editor's thread. */
export function lendNetwork(): Network {
  return { general: carrierOf(globalThis), model: carrierOf(modelTransport) };
}

/** On the engine's thread. */
export function borrowNetwork({ general, model }: Network): void {
  globalThis.fetch = fetchThrough(general);
  modelTransport.fetch = fetchThrough(model);
}
