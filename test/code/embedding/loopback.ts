import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

export interface Answer {
  status?: number;
  body: string | Uint8Array;
}

/** The address of an HTTP server that lasts until the test ends. */
export async function loopback(answer: (request: IncomingMessage, body: string) => Promise<Answer>): Promise<string> {
  const server = createServer(async (request, response) => {
    const { status = 200, body } = await answer(request, await text(request));
    response.writeHead(status).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}
